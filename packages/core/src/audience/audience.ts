import type { AudienceInput } from "@shirase/contract/notify";

export interface TagFilter {
  /** The first is the one whose index is walked, so the rarest should lead. */
  all?: string[];
  any?: string[];
  none?: string[];
}

export type Selection =
  | { kind: "everyone" }
  | { kind: "endpoints"; endpoints: string[] }
  | { kind: "users"; userIds: string[] }
  | { kind: "topics"; topics: string[] }
  | ({ kind: "tags" } & TagFilter);

/** `exceptErased` holds the hashes of users who were in `exceptUserIds` and have been erased. It is never shown. */
type Exclusions = { exceptErased?: string[] };

export type Audience = Selection & Pick<AudienceInput, "exceptUserIds" | "onlyLocales"> & Exclusions;

export function toAudience(input: AudienceInput & Exclusions): Audience {
  const { endpoint, to, exceptUserIds, exceptErased, onlyLocales } = input;
  const narrowing = {
    exceptUserIds: exceptUserIds?.length ? exceptUserIds : undefined,
    exceptErased: exceptErased?.length ? exceptErased : undefined,
    onlyLocales,
  };
  if (endpoint !== undefined) return { kind: "endpoints", endpoints: [endpoint], ...narrowing };
  if (to?.userIds) return { kind: "users", userIds: [...new Set(to.userIds)], ...narrowing };
  if (to?.topics) return { kind: "topics", topics: to.topics, ...narrowing };
  if (to?.tags) return { kind: "tags", ...to.tags, ...narrowing };
  return { kind: "everyone", ...narrowing };
}

/** A broadcast or a topic is for whoever holds the device. Anything narrower was chosen for the person. */
export function isPersonal(audience: Audience): boolean {
  return audience.kind !== "everyone" && audience.kind !== "topics";
}

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

function describeSelection(selection: Selection): string {
  switch (selection.kind) {
    case "everyone":
      return "Everyone";
    case "endpoints":
      return counted(selection.endpoints.length, "device");
    case "users":
      return counted(selection.userIds.length, "user");
    case "topics":
      return `Topics: ${selection.topics.join(", ")}`;
    case "tags": {
      const { all, any, none } = selection;
      const parts = [all?.join(" and "), any?.join(" or "), none && `not ${none.join(" or ")}`];
      return `Tags: ${parts.filter(Boolean).join("; ")}`;
    }
  }
}

export function describeAudience(audience: Audience): string {
  const { exceptUserIds = [], exceptErased = [], onlyLocales } = audience;
  const excepted = exceptUserIds.length + exceptErased.length;
  const except = excepted > 0 && `except ${counted(excepted, "user")}`;
  return [describeSelection(audience), except, onlyLocales && `in ${onlyLocales.join(" or ")}`]
    .filter(Boolean)
    .join(", ");
}
