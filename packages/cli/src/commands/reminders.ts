import type { Reminder } from "@shirase/sdk";
import type { Command } from "commander";
import { connect } from "../client.ts";
import { command, group } from "../command.ts";
import { once } from "../flags.ts";
import { everything, type ListFlags, showList, withPaging } from "../listing.ts";
import { clipped, show, time } from "../output.ts";

interface UserFlags {
  json?: boolean;
  user: string;
}

interface SetFlags extends UserFlags {
  time: string;
  title: string;
  body: string;
  days?: string;
  url?: string;
  timezone?: string;
  category?: string;
  bypassQuietHours?: boolean;
}

function ofUser(...described: Parameters<typeof command>): Command {
  return command(...described).requiredOption("--user <id>", "whose; required", once);
}

const describeNext = ({ label, nextAt }: Reminder): string[] => [`${label} is next due at ${time(nextAt)}.`];

export function remindersCommand(): Command {
  const list = withPaging(ofUser("list", "List a user's reminders", ["reminders --user u_42"])).action(
    async (flags: UserFlags & ListFlags) => {
      const { reminders } = connect();
      await showList(flags, "reminders", (paging) => reminders.list(flags.user, paging), {
        label: (row) => row.label,
        time: (row) => row.time,
        days: (row) => (row.days.length === 7 ? "every day" : row.days.join(",")),
        zone: (row) => row.timezone ?? "the user's",
        next: (row) => time(row.nextAt),
        title: (row) => clipped(row.payload.title),
      });
    },
  );

  const set = ofUser("set <label>", "Make or replace a reminder", [
    'reminders set lunch --user u_42 --time 12:30 --days mon,fri --title "Lunch" --body "Log it"',
  ])
    .requiredOption("--time <HH:MM>", "the local time of day; required", once)
    .requiredOption("--title <text>", "required", once)
    .requiredOption("--body <text>", "required", once)
    .option("--days <list>", "such as mon,wed,fri (default: every day)", once)
    .option("--url <url>", "what a click opens", once)
    .option("--timezone <zone>", "such as Asia/Tokyo (default: the user's)", once)
    .option("--category <name>", "people can turn a category off", once)
    .option("--bypass-quiet-hours", "deliver in quiet hours too")
    .action(async (label: string, flags: SetFlags) => {
      const { user, time, title, body, url, timezone, category, bypassQuietHours } = flags;
      const days = flags.days?.split(/[\s,;]+/).filter(Boolean) as Reminder["days"] | undefined;
      const reminder = { time, days, timezone, category, bypassQuietHours, payload: { title, body, url } };
      show(flags, await connect().reminders.put(user, label, reminder), describeNext);
    });

  const skip = ofUser("skip <label>", "Skip its next occurrence", ["reminders skip lunch --user u_42"]).action(
    async (label: string, flags: UserFlags) => {
      show(flags, await connect().reminders.skip(flags.user, label), describeNext);
    },
  );

  const remove = ofUser("delete <label>", "Delete a reminder", ["reminders delete lunch --user u_42"]).action(
    async (label: string, flags: UserFlags) => {
      const { reminders } = connect();
      // The API deletes what is not there without complaint, which would hide a mistyped label.
      const known = await everything(reminders.list(flags.user));
      if (!known.some((reminder) => reminder.label === label))
        throw new Error(`${flags.user} has no reminder ${label}.`);
      await reminders.delete(flags.user, label);
      show(flags, { label, deleted: true }, () => [`Deleted ${label}.`]);
    },
  );

  return group("reminders", "List, set, skip and delete a user's reminders", [list, set, skip, remove]);
}
