import { describeFilter } from "@shirase/contract/filter-words";
import type { ExpandedFilter, Filter } from "@shirase/contract/filters";
import type { AudienceInput, To } from "@shirase/contract/notify";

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
  | { kind: "subscriptions"; subscriptionIds: string[] }
  /** Those for whom its `and` holds. */
  | { kind: "filter" }
  | { kind: "topics"; topics: string[] }
  | ({ kind: "tags" } & TagFilter);

/** `exceptErased` holds the hashes of users who were in `exceptUserIds` and have been erased. It is never shown. */
type Exclusions = { exceptErased?: string[] };

/** The keys of a `to` beside the one that selects. */
export type Conditions = Omit<To, "userIds">;

export type Audience = Selection &
  Pick<AudienceInput, "exceptUserIds" | "onlyLocales"> &
  Exclusions & { and?: Conditions };

/** The key that is likely to name the fewest selects. Erasure relies on `userIds` doing so wherever it is given. */
function select({ userIds, ...others }: To): Selection & { and?: Conditions } {
  const besides = (key?: keyof Conditions): { and?: Conditions } => {
    const rest = Object.entries(others).filter(([name, value]) => name !== key && value !== undefined);
    return rest.length > 0 ? { and: Object.fromEntries(rest) } : {};
  };
  const { subscriptionIds: ids, topics, tags, where, segment } = others;
  if (userIds) return { kind: "users", userIds: [...new Set(userIds)], ...besides() };
  if (ids) return { kind: "subscriptions", subscriptionIds: [...new Set(ids)], ...besides("subscriptionIds") };
  if (topics) return { kind: "topics", topics, ...besides("topics") };
  if (where || segment) return { kind: "filter", ...besides() };
  return tags ? { kind: "tags", ...tags } : { kind: "everyone" };
}

/** A `to`'s segment and its own filter. Each has the limits of a filter to itself. */
export function filtersOf({ segment, where }: Conditions = {}): Filter[] {
  return [...(segment === undefined ? [] : [{ segment }]), ...(where ? [where] : [])];
}

/** A `to`'s topics and tags as filters, to put them in words and to find the one that does not hold. */
export function labelFilters({ topics, tags: { all, any, none } = {} }: Conditions): ExpandedFilter[] {
  const tagged = (tags: string[]): ExpandedFilter[] => tags.map((tag) => ({ tag }));
  return [
    topics && { any: topics.map((topic) => ({ topic })) },
    all && { all: tagged(all) },
    any && { any: tagged(any) },
    none && { all: tagged(none).map((not) => ({ not })) },
  ].filter((filter) => filter !== undefined);
}

export function toAudience(input: AudienceInput & Exclusions): Audience {
  const { endpoint, to, exceptUserIds, exceptErased, onlyLocales } = input;
  const narrowing = {
    exceptUserIds: exceptUserIds?.length ? exceptUserIds : undefined,
    exceptErased: exceptErased?.length ? exceptErased : undefined,
    onlyLocales,
  };
  if (endpoint !== undefined) return { kind: "endpoints", endpoints: [endpoint], ...narrowing };
  return { ...select(to ?? {}), ...narrowing };
}

/** A broadcast or a topic is for whoever holds the device. Anything narrower was chosen for the person. */
export function isPersonal(audience: Audience): boolean {
  return (audience.kind !== "everyone" && audience.kind !== "topics") || audience.and !== undefined;
}

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

function describeSelection(selection: Selection): string | undefined {
  switch (selection.kind) {
    case "filter":
      return undefined;
    case "subscriptions":
      return counted(selection.subscriptionIds.length, "device");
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

/** The words are stored with each notification, and shown in lists. */
const WHERE_SHOWN = 200;

function describeConditions({
  subscriptionIds,
  topics,
  tags,
  segment,
  where,
}: Conditions = {}): (string | undefined)[] {
  const words = where && describeFilter(where);
  return [
    subscriptionIds && `among ${counted(subscriptionIds.length, "device")}`,
    topics && describeSelection({ kind: "topics", topics }),
    tags && describeSelection({ kind: "tags", ...tags }),
    segment && `Segment: ${segment}`,
    words && `Filter: ${words.length > WHERE_SHOWN ? `${words.slice(0, WHERE_SHOWN).toWellFormed()}…` : words}`,
  ];
}

export function describeAudience(audience: Audience): string {
  const { exceptUserIds = [], exceptErased = [], onlyLocales } = audience;
  const excepted = exceptUserIds.length + exceptErased.length;
  const except = excepted > 0 && `except ${counted(excepted, "user")}`;
  return [
    describeSelection(audience),
    ...describeConditions(audience.and),
    except,
    onlyLocales && `in ${onlyLocales.join(" or ")}`,
  ]
    .filter(Boolean)
    .join(", ");
}
