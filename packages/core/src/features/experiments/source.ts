import type { Experiment } from "@shirase/contract/experiments";
import { LIMITS } from "@shirase/contract/limits";
import { pickWinner } from "@shirase/contract/statistics";
import { eq } from "drizzle-orm";
import type { Message } from "../../content/message.ts";
import { messagesOf } from "../../content/variants.ts";
import type { SourceReader } from "../../delivery/plan/plan.ts";
import { timeHadPassed } from "../../delivery/plan/policies.ts";
import { type NotificationRow, notifications } from "../../delivery/store/schema.ts";
import type { AudienceSource, SourcePage, Target } from "../../delivery/store/source.ts";
import type { Core } from "../../platform/core.ts";
import { DAY } from "../../platform/time.ts";
import { groupOf, personOf } from "./groups.ts";
import { spread } from "./spread.ts";
import { readVariants } from "./variant-results.ts";

type Test = NonNullable<Experiment["test"]>;

/** Between a test's two walks. Erasure can take the experiment away, so the audience's own reader can go on from it. */
const UNDECIDED = { from: 0, undecided: true };

export function awaitsDecision({ cursor }: Pick<NotificationRow, "cursor">): boolean {
  return (cursor as Partial<typeof UNDECIDED> | null)?.undecided === true;
}

/** From the start of a test's share to its decision. */
function lengthOf({ decideAfter }: Test, { spreadOver = 0 }: Experiment): number {
  return (spreadOver + decideAfter) * 1000;
}

/** A page of nobody, which stores the winner. The second walk follows. */
async function decideTest(core: Core, { id, message: stored }: NotificationRow): Promise<SourcePage> {
  const message = stored as Message;
  const winner = pickWinner((await readVariants(core, id, message)).map(({ measure }) => measure));
  const decided = { ...message, experiment: { ...message.experiment, winner } };
  return {
    targets: [],
    messages: [],
    writes: [core.db.update(notifications).set({ message: decided }).where(eq(notifications.id, id))],
    next: { cursor: null, dueAt: core.now() },
  };
}

/**
 * The rest get the winner now. In local time they get it as long after their own time as the test took, and where that
 * has passed while later zones were tested, at that hour of the next day.
 */
function afterTest(target: Target, { localTime }: AudienceSource, length: number, now: number): Target {
  if (!localTime) return { ...target, startAt: now };
  const due = target.startAt + length;
  const days = Math.max(0, Math.ceil((now - LIMITS.scheduleBehind * 1000 - due) / DAY));
  return { ...target, startAt: Math.max(now, due + days * DAY), waits: "awaiting_winner" };
}

/**
 * Divides an audience's pages into variants, a holdout and steps in time. A test walks the audience twice: for its share,
 * and once it is decided for everyone who has no delivery yet, whoever they have logged in as since.
 */
export function withExperiments(read: SourceReader<AudienceSource>): SourceReader<AudienceSource> {
  return async (core, app, notification, source) => {
    const { id, message, canceledAt } = notification;
    if (!message?.experiment) return read(core, app, notification, source);
    const { experiment } = message;
    const { variants = [], test, winner, spreadOver } = experiment;
    const now = core.now();
    if (awaitsDecision(notification) && canceledAt === null) return decideTest(core, notification);

    const testing = test !== undefined && !winner && canceledAt === null;
    // A cancel can come in the middle of the first walk, which has then passed some of the rest by.
    const restarts = test !== undefined && !winner && canceledAt !== null && !isClosing(notification);
    const walked = test && !testing ? { ...source, earlierRuns: [id] } : source;
    const page = await read(core, app, restarts ? { ...notification, cursor: null } : notification, walked);

    const messages = messagesOf(message);
    const targets = page.targets.flatMap((target): Target | [] => {
      const { heldOut, variant } = groupOf(notification.createdAt, personOf(target), experiment);
      if (testing && variant === null) return [];
      const grouped: Target = { ...target, message: variant ?? variants.length, ...(heldOut && { skip: "holdout" }) };
      if (!test || !winner || timeHadPassed(notification, target)) return grouped;
      return afterTest(grouped, source, lengthOf(test, experiment), now);
    });
    return {
      ...page,
      // The rest of a test that was canceled undecided are of no variant.
      messages: test && !winner ? [...messages, message] : messages,
      targets: spreadOver ? spread(notification, source, targets, spreadOver) : targets,
      next: nextOf(page, testing ? now + lengthOf(test, experiment) : null, canceledAt !== null),
    };
  };
}

function isClosing({ cursor }: NotificationRow): boolean {
  return (cursor as { closing?: boolean } | null)?.closing === true;
}

function nextOf({ next }: SourcePage, decideAt: number | null, closing: boolean): SourcePage["next"] {
  if (!next) return decideAt === null ? null : { cursor: UNDECIDED, dueAt: decideAt };
  return closing ? { ...next, cursor: { ...(next.cursor as object), closing } } : next;
}
