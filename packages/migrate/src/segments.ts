import { Name } from "@shirase/contract/fields";
import { segmentsIn } from "@shirase/contract/filters";
import { parse } from "@shirase/contract/parse";
import { type Segment, SegmentInput } from "@shirase/contract/segments";
import { type Api, pagesOf } from "./api.ts";
import type { Row } from "./own-format.ts";

const LabelledSegment = SegmentInput.extend({ label: Name });

async function readSegments(api: Api): Promise<Map<string, Segment["where"]>> {
  const segments = new Map<string, Segment["where"]>();
  for await (const page of pagesOf<Segment>(api, "/segments"))
    for (const { label, where } of page) segments.set(label, where);
  return segments;
}

/** Each comes after those that it names, which an import must have stored first. */
export async function segmentRows(api: Api): Promise<Row[]> {
  const left = await readSegments(api);
  function take(label: string): Row[] {
    const where = left.get(label);
    left.delete(label);
    return where ? [...segmentsIn(where).flatMap(take), { segment: { label, where } }] : [];
  }
  return [...left.keys()].flatMap(take);
}

export function segmentStore(api: Api, dryRun: boolean): (row: Row) => Promise<"created" | "changed" | "unchanged"> {
  let stored: Map<string, Segment["where"]> | undefined;
  return async ({ segment }) => {
    stored ??= await readSegments(api);
    const { label, where } = parse(LabelledSegment, segment, "segment");
    const before = stored.get(label);
    if (JSON.stringify(before) === JSON.stringify(where)) return "unchanged";
    if (!dryRun) await api("PUT", `/segments/${encodeURIComponent(label)}`, { where });
    stored.set(label, where);
    return before ? "changed" : "created";
  };
}
