import { explain } from "@shirase/contract/reasons";
import type { StoredExperiment } from "../../content/experiment.ts";
import { groupOf, personOf } from "../../features/experiments/groups.ts";
import type { Verdict } from "./no-delivery.ts";
import type { MessageFacts, Send } from "./sends.ts";
import type { Subject } from "./subject.ts";

/** Where in an experiment the subject stands. */
export interface Placement {
  /** Among the messages that the send comes to. */
  position: number;
  title: string | null;
  /** What the experiment says where they have no delivery. */
  explain(otherwise: Verdict): Verdict;
}

/** What is said of someone in the audience who has no delivery, when nothing else accounts for it. */
const UNEXPLAINED: Verdict["code"][] = ["queued", "changed_since", "no_device"];

function reason(outcome: Verdict["outcome"], code: "holdout" | "awaiting_winner"): Verdict {
  return { outcome, code, ...explain(code), inferred: false };
}

function placeIn(
  send: Send,
  subject: Subject,
  { title, inbox }: MessageFacts,
  experiment: StoredExperiment,
): Placement {
  const { variants = [], winner } = experiment;
  const person = personOf({ userId: subject.userId, subscriptionId: subject.deviceIds[0] ?? null });
  const { heldOut, variant } = groupOf(send.createdAt, person, experiment);
  const undecided = variant === null && !winner && send.dueAt !== null && send.canceledAt === null;
  const reachable = inbox || subject.devices.some(({ inactiveReason }) => inactiveReason === null);
  return {
    position: variant ?? variants.length,
    title: variants[variant ?? winner?.index ?? -1]?.title ?? title,
    explain(otherwise) {
      if (!reachable || !UNEXPLAINED.includes(otherwise.code)) return otherwise;
      if (heldOut) return reason("no_push", "holdout");
      return undecided ? reason("pending", "awaiting_winner") : otherwise;
    },
  };
}

export function placementOf(send: Send, subject: Subject, message: MessageFacts): Placement {
  const { key, title, experiment } = message;
  if (experiment) return placeIn(send, subject, message, experiment);
  return { position: key, title, explain: (otherwise) => otherwise };
}
