import { windowOf } from "../../platform/local-time.ts";
import { MINUTE } from "../../platform/time.ts";
import { PAGE_SIZE } from "../store/source.ts";

/**
 * A pass walks the audience's devices and then, for an inbox, its users. Most sends have one. A send in local time has
 * one for each UTC offset, which takes those whose time came after `from` and by `until`.
 */
export interface Pass {
  from: number;
  until: number;
  /** Where it has come to. Neither is set at its start, and `afterUser` only once the devices are done. */
  afterDevice?: number;
  afterUser?: string;
  /** Whether it has met someone whose time is still to come. */
  waiting?: boolean;
}

/** What is stored with a notification: a pass that is under way, or the time up to which passes have been made. */
export type Cursor = Pass | Pick<Pass, "from">;

export function isUnderWay(cursor: Cursor): cursor is Pass {
  return "until" in cursor;
}

/** Where a recipient's time lies, seen from a pass. */
export function turnOf({ from, until }: Pass, time: number): "past" | "due" | "later" {
  if (time <= from) return "past";
  return time <= until ? "due" : "later";
}

/** The pass after a page that read these ids. Null if that page was its last. */
export function restOfPass({ from, until, waiting }: Pass, deviceIds: number[], userIds: string[]): Pass | null {
  if (deviceIds.length === PAGE_SIZE) return { from, until, waiting, afterDevice: deviceIds.at(-1) };
  if (userIds.length === PAGE_SIZE) return { from, until, waiting, afterUser: userIds.at(-1) };
  return null;
}

/** Every zone's offset is a multiple of this. */
const OFFSET_STEP = 15 * MINUTE;

/** When `localTime` next comes in some offset. Null once the pass has reached the last one. */
export function nextPass({ until }: Pass, localTime: string): { cursor: Cursor; dueAt: number } | null {
  const { first, last } = windowOf(localTime);
  const dueAt = first + (Math.floor((until - first) / OFFSET_STEP) + 1) * OFFSET_STEP;
  return dueAt > last ? null : { cursor: { from: until }, dueAt };
}
