/** The plans that every service has. The operator can change them, and add others. */
export const PLAN_NAMES = ["free", "pro", "unlimited"] as const;
export type PlanName = (typeof PLAN_NAMES)[number];

/** `null` is no limit. Inbox entries and events each have an allowance of their own, the size of `monthlySends`. */
export interface PlanLimits {
  apps: number | null;
  subscribers: number | null;
  monthlySends: number | null;
  /** For what no send pays for: users, reminders, imported devices, rules and scheduled sends. */
  storageBytes: number | null;
}

export const PLANS: Record<PlanName, PlanLimits> = {
  free: { apps: 1, subscribers: 1000, monthlySends: 30_000, storageBytes: 32_000_000 },
  pro: { apps: 20, subscribers: 100_000, monthlySends: 5_000_000, storageBytes: 2_000_000_000 },
  unlimited: { apps: null, subscribers: null, monthlySends: null, storageBytes: null },
};

export function isBuiltIn(label: string): label is PlanName {
  return Object.hasOwn(PLANS, label);
}
