import type { Canceled, NotificationQuery } from "@shirase/sdk";
import type { Command } from "commander";
import { connect } from "../client.ts";
import { command } from "../command.ts";
import { once, repeatable } from "../flags.ts";
import { type ListFlags, showList, withPaging } from "../listing.ts";
import { report, tally, type WaitFlags, withWait } from "../outcome.ts";
import { clipped, counted, show, time } from "../output.ts";

type StatusFlags = WaitFlags & ListFlags & Pick<NotificationQuery, "search" | "campaign" | "from" | "to">;

export function statusCommand(): Command {
  const examples = ["status", "status ntf_123", "status ntf_123 --wait", "status --search sale --from 2027-01-01"];
  const status = command("status [notification]", "Show how a notification went, or list the latest", examples)
    .option("--search <words>", "list those with these words in their text", once)
    .option("--campaign <name>", "list those of this campaign", once)
    .option("--from <date>", "list those created on or after this date (UTC) or time", once)
    .option("--to <date>", "list those created on or before it", once);
  return withPaging(withWait(status)).action(async (id: string | undefined, flags: StatusFlags) => {
    const { search, campaign, from, to } = flags;
    if (id !== undefined && (search ?? campaign ?? from ?? to)) throw new Error("Give either an id, or what to list.");
    if (id === undefined && flags.wait) throw new Error("--wait needs a notification's id.");
    const client = connect();
    if (id !== undefined) return report(client, id, flags);
    await showList(
      flags,
      "notifications",
      (paging) => client.notifications.list({ ...paging, search, campaign, from, to }),
      {
        id: (row) => row.id,
        created: (row) => time(row.createdAt),
        status: (row) => row.status,
        outcome: (row) => (row.counts.targeted > 0 || row.status === "done" ? tally(row.counts) : null),
        title: (row) => clipped(row.title) ?? `(${row.kind})`,
      },
    );
  });
}

function describeCancel(id: string, previousStatus: Canceled["previousStatus"]): string {
  if (previousStatus === "done") return `${id} had already finished.`;
  if (previousStatus === "canceled") return `${id} was already canceled.`;
  return previousStatus === "sending"
    ? `Canceled what is left of ${id}, which had begun to go out.`
    : `Canceled ${id}.`;
}

interface CancelFlags {
  json?: boolean;
  replaceKey?: string;
  user?: string[];
}

async function runCancel(id: string | undefined, flags: CancelFlags): Promise<void> {
  const { replaceKey, user: userIds } = flags;
  if (id === undefined && replaceKey !== undefined) {
    const result = await connect().notifications.cancelByKey({ replaceKey, ...(userIds && { userIds }) });
    return show(flags, result, ({ canceled }) => [
      canceled > 0 ? `Canceled for ${counted(canceled, "user")}.` : "Nothing was waiting under this key.",
    ]);
  }
  if (id === undefined || replaceKey !== undefined || userIds)
    throw new Error("Give either a notification's id, or --replace-key with or without --user.");
  show(flags, await connect().notifications.cancel(id), ({ previousStatus, counts }) => [
    describeCancel(id, previousStatus),
    ...(counts.targeted > 0 ? [`Outcome: ${tally(counts)}`] : []),
  ]);
}

export function cancelCommand(): Command {
  const examples = ["cancel ntf_123", "cancel --replace-key cart --user u_42"];
  return command("cancel [notification]", "Stop whatever is not yet sent", examples)
    .option("--replace-key <key>", "every send with this key, in place of an id", once)
    .option("--user <id>", "with --replace-key, only for this user; repeatable", repeatable)
    .action(runCancel);
}
