import { timeHadPassed } from "../../delivery/plan/policies.ts";
import type { NotificationRow } from "../../delivery/store/schema.ts";
import type { AudienceSource, Target } from "../../delivery/store/source.ts";
import { MINUTE } from "../../platform/time.ts";
import { personOf } from "./groups.ts";

const MIN_STEPS = 20;
/** Each step is another claim of the batches that it touches. */
const MAX_STEPS = 60;
/** Its multiples fall evenly between 0 and 1, however many of them are taken. */
const GOLDEN_RATIO = (Math.sqrt(5) - 1) / 2;

type Planned = Pick<NotificationRow, "planned" | "expected" | "createdAt" | "message">;

/** Where each target stands in the spread, from 0 up to 1. Neighbours stand together, so a batch has few steps. */
function placesOf({ planned, expected, message }: Planned, source: AudienceSource, targets: Target[]): number[] {
  const people = targets.map(personOf);
  const ranks = new Map([...new Set(people)].map((person, rank) => [person, rank]));
  // Only a send that goes to all at once knows its size. Any other fills the whole spread from each page.
  const sized = source.maxSubscriptionId !== undefined && !message?.experiment?.test;
  const size = Math.max(expected, planned + targets.length);
  const [start, width] = sized ? [planned / size, targets.length / size] : [0, 1];
  const offset = (planned * GOLDEN_RATIO) % 1;
  return people.map((person) => start + (width * ((ranks.get(person) as number) + offset)) / ranks.size);
}

/** Gives each device a later start, from which its TTL also counts. */
export function spread(notification: Planned, source: AudienceSource, targets: Target[], seconds: number): Target[] {
  const duration = seconds * 1000;
  const steps = Math.min(MAX_STEPS, Math.max(MIN_STEPS, Math.floor(duration / (5 * MINUTE))));
  const moving = targets.filter((target) => target.subscriptionId !== null && !timeHadPassed(notification, target));
  const places = placesOf(notification, source, moving);
  const delays = new Map(
    moving.map((target, index) => [target, (Math.floor((places[index] as number) * steps) * duration) / steps]),
  );
  return targets.map((target) => {
    const delay = delays.get(target);
    if (delay === undefined) return target;
    const startAt = Math.max(target.startAt, notification.createdAt) + Math.floor(delay);
    return { ...target, startAt, waits: target.waits ?? "spread" };
  });
}
