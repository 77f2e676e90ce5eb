import { explain, type ReasonCode } from "@shirase/contract/reasons";
import type { App } from "../../apps/app.ts";
import { readLosses } from "../../features/replace-keys/policies.ts";
import type { Core } from "../../platform/core.ts";
import type { Verdict } from "./no-delivery.ts";
import type { MessageFacts, Send } from "./sends.ts";

/** Corrects the reason for having no delivery, where a replace key or a digest is the cause. */
export type Restrained = (send: Send, message: MessageFacts, verdict: Verdict) => Verdict;

const noPush = (code: ReasonCode, inferred: boolean): Verdict => ({
  outcome: "no_push",
  code,
  ...explain(code),
  inferred,
});

export async function readRestrained(core: Core, app: App, userId: string | null, sends: Send[]): Promise<Restrained> {
  const addressed = ({ replaceKey, key }: MessageFacts) => ({
    userId,
    message: { replaceKey: replaceKey ?? undefined, position: key },
  });
  const open = sends.flatMap(({ dueAt, messages }) => (dueAt === null ? [] : messages.map(addressed)));
  const lossOf = await readLosses(core, app.id, open);
  return (send, message, verdict) => {
    const loss = verdict.code === "scheduled" && lossOf(send.id, addressed(message));
    if (loss) return noPush(loss, false);
    const collected = message.digestKey && (message.inbox || send.kind === "bulk") && verdict.code === "no_device";
    return collected ? noPush("digested", true) : verdict;
  };
}
