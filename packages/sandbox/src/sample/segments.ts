import type { Filter } from "@shirase/contract/filters";

/** By label, each after those that it names. */
export const SEGMENTS: Record<string, Filter> = {
  "New this week": { field: "subscribedAt", op: "within", value: 7 * 86_400 },
  "Bakers in Europe": { all: [{ topic: "baking" }, { field: "timezone", op: "contains", value: "Europe/" }] },
  "Could become members": {
    all: [
      { any: [{ topic: "recipes" }, { topic: "deals" }] },
      { not: { tag: "member" } },
      { not: { segment: "New this week" } },
    ],
  },
};
