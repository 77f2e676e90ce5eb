import type { Page } from "@shirase/contract/fields";
import { LIMITS } from "@shirase/contract/limits";
import type { Reminder, ReminderInput, Schedule, ScheduleInput } from "@shirase/contract/reminders";
import { useApp } from "../../current-app.ts";

/** A schedule is a reminder with an audience, so one list and one editor serve both. */
export type Rule = Schedule & Partial<Pick<Reminder, "nextDate" | "skippedDates" | "warnings" | "inbox" | "unless">>;

export interface RuleList {
  noun: "schedule" | "reminder";
  /** Whose reminders they are. */
  userId?: string;
  /** The zone to preview a rule in that has none. */
  zone: string;
}

interface RuleApi {
  all(): Promise<Page<Rule>>;
  get(label: string): Promise<Rule>;
  put(label: string, body: ScheduleInput): Promise<Rule>;
  enable(label: string, enabled: boolean): Promise<Rule>;
  remove(label: string): Promise<unknown>;
}

export function useRuleApi({ userId }: RuleList): RuleApi {
  const { api } = useApp();
  const query = { limit: LIMITS.schedulesPerApp };
  if (userId === undefined) {
    const path = "/schedules/:label";
    return {
      all: () => api.get("/schedules", { query }),
      get: (label) => api.get(path, { params: { label } }),
      put: (label, body) => api.put(path, { params: { label }, body }),
      enable: (label, enabled) => api.patch(path, { params: { label }, body: { enabled } }),
      remove: (label) => api.delete(path, { params: { label } }),
    };
  }
  const path = "/users/:userId/reminders/:label";
  return {
    all: () => api.get("/users/:userId/reminders", { params: { userId }, query }),
    get: (label) => api.get(path, { params: { userId, label } }),
    async put(label, body: ReminderInput) {
      // A reminder would make its user again, if they were erased while the page was open.
      await api.get("/users/:userId", { params: { userId } });
      return api.put(path, { params: { userId, label }, body });
    },
    enable: (label, enabled) => api.patch(path, { params: { userId, label }, body: { enabled } }),
    remove: (label) => api.delete(path, { params: { userId, label } }),
  };
}
