import type { Canceled } from "@shirase/sdk";
import type { Command } from "commander";
import { connect } from "../client.ts";
import { command } from "../command.ts";
import { type ListFlags, showList, withPaging } from "../listing.ts";
import { report, tally, type WaitFlags, withWait } from "../outcome.ts";
import { clipped, show, time } from "../output.ts";

export function statusCommand(): Command {
  const examples = ["status", "status ntf_123", "status ntf_123 --wait"];
  const status = command("status [notification]", "Show how a notification went, or list the latest", examples);
  return withPaging(withWait(status)).action(async (id: string | undefined, flags: WaitFlags & ListFlags) => {
    if (id === undefined && flags.wait) throw new Error("--wait needs a notification's id.");
    const client = connect();
    if (id !== undefined) return report(client, id, flags);
    await showList(flags, "notifications", (paging) => client.notifications.list(paging), {
      id: (row) => row.id,
      created: (row) => time(row.createdAt),
      status: (row) => row.status,
      outcome: (row) => (row.counts.targeted > 0 || row.status === "done" ? tally(row.counts) : null),
      title: (row) => clipped(row.title) ?? `(${row.kind})`,
    });
  });
}

function describeCancel(id: string, previousStatus: Canceled["previousStatus"]): string {
  if (previousStatus === "done") return `${id} had already finished.`;
  if (previousStatus === "canceled") return `${id} was already canceled.`;
  return previousStatus === "sending"
    ? `Canceled what is left of ${id}, which had begun to go out.`
    : `Canceled ${id}.`;
}

export function cancelCommand(): Command {
  return command("cancel <notification>", "Stop whatever is not yet sent", ["cancel ntf_123"]).action(
    async (id: string, flags: { json?: boolean }) => {
      show(flags, await connect().notifications.cancel(id), ({ previousStatus, counts }) => [
        describeCancel(id, previousStatus),
        ...(counts.targeted > 0 ? [`Outcome: ${tally(counts)}`] : []),
      ]);
    },
  );
}
