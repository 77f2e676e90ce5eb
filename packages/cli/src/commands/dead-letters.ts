import type { Replayed } from "@shirase/sdk";
import type { Command } from "commander";
import { connect } from "../client.ts";
import { command, group } from "../command.ts";
import { describeFailure, EXIT } from "../exit.ts";
import { everything, LARGEST_PAGE, type ListFlags, showList, withPaging } from "../listing.ts";
import { counted, note, show, time } from "../output.ts";

export function deadLettersCommand(): Command {
  const list = withPaging(command("list", "List deliveries that ran out of retries", ["dead-letters"])).action(
    async (flags: ListFlags) => {
      const { deadLetters } = connect();
      await showList(flags, "dead letters", (paging) => deadLetters.list(paging), {
        id: (row) => row.id,
        created: (row) => time(row.createdAt),
        notification: (row) => row.notificationId,
        devices: (row) => row.recipients,
        why: (row) => row.causes.map(({ reason }) => reason).join("; "),
      });
    },
  );

  const replay = command("replay [ids...]", "Try their deliveries again", [
    "dead-letters replay dead_123",
    "dead-letters replay --all",
  ])
    .option("--all", "replay every dead letter")
    .action(runReplay);

  return group("dead-letters", "List and replay deliveries that ran out of retries", [list, replay]);
}

async function runReplay(named: string[], flags: { json?: boolean; all?: boolean }): Promise<void> {
  if (named.length > 0 === Boolean(flags.all)) throw new Error("Give either the ids of dead letters, or --all.");
  const { deadLetters } = connect();
  const ids = flags.all ? (await everything(deadLetters.list({ limit: LARGEST_PAGE }))).map(({ id }) => id) : named;
  const data: Replayed[] = [];
  // A failure ends the run, and what was replayed before it is still reported.
  for (const id of ids) {
    try {
      data.push(await deadLetters.replay(id));
    } catch (error) {
      note(...describeFailure(error as Error), `Stopped at ${id}.`);
      process.exitCode = EXIT.failed;
      break;
    }
  }
  show(flags, { data }, () =>
    ids.length === 0
      ? ["No dead letters."]
      : data.map(
          ({ id, notificationId, queued }) => `Replayed ${id}: ${counted(queued, "device")} of ${notificationId}.`,
        ),
  );
}
