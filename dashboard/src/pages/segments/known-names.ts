import type { AttributeType } from "@shirase/contract/attributes";
import { LIMITS } from "@shirase/contract/limits";
import { useGet } from "../../api/queries.ts";
import { useApp } from "../../current-app.ts";
import type { Subject } from "./filter-draft.ts";

export function useSegmentLabels(): string[] {
  const segments = useGet(useApp().api, "/segments", { query: { limit: LIMITS.segmentsPerApp } });
  return segments.data?.data.map(({ label }) => label) ?? [];
}

export type KnownNames = Partial<Record<Subject, { name: string; type?: AttributeType }[]>>;

/** What the app has used, for each subject that takes a name. */
export function useKnownNames(): KnownNames {
  const { api } = useApp();
  const [attributes, labels] = [useGet(api, "/attributes").data, useGet(api, "/labels").data];
  const named = (names: string[] = []): { name: string }[] => names.map((name) => ({ name }));
  return {
    user: attributes?.user,
    device: attributes?.device,
    event: named(attributes?.events),
    tag: named(labels?.tags),
    topic: named(labels?.topics),
    segment: named(useSegmentLabels()),
  };
}
