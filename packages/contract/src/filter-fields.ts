export const OPERATORS = ["eq", "ne", "lt", "lte", "gt", "gte", "in", "contains", "exists", "within"] as const;
export type Operator = (typeof OPERATORS)[number];

export const TEXT_FIELDS = ["country", "locale", "timezone", "service"] as const;
export const TIME_FIELDS = ["subscribedAt", "lastSeenAt", "lastClickedAt", "pausedUntil"] as const;
export type BuiltInField = (typeof TEXT_FIELDS)[number] | (typeof TIME_FIELDS)[number];

/** Undefined for a built-in field. */
export function attributeOf(field: string): { owner: "user" | "device"; name: string } | undefined {
  const [, owner, name] = /^(user|device)\.(.*)$/s.exec(field) ?? [];
  return name === undefined ? undefined : { owner: owner as "user" | "device", name };
}
