import type { Reminder } from "@shirase/sdk";
import type { Command } from "commander";
import { connect } from "../client.ts";
import { command, group } from "../command.ts";
import { once } from "../flags.ts";
import { everything, type ListFlags, showList, withPaging } from "../listing.ts";
import { clipped, show, time } from "../output.ts";
import { type WordingFlags, withWording, wordingOf } from "./wording-flags.ts";

interface UserFlags {
  json?: boolean;
  user: string;
}

interface SetFlags extends UserFlags, WordingFlags {
  time: string;
  days?: string;
  url?: string;
  timezone?: string;
  category?: string;
  bypassQuietHours?: boolean;
}

function ofUser(...described: Parameters<typeof command>): Command {
  return command(...described).requiredOption("--user <id>", "whose; required", once);
}

function describeNext({ label, nextAt, skippedDates, warnings }: Reminder): string[] {
  return [
    nextAt ? `${label} is next due at ${time(nextAt)}.` : `${label} is paused.`,
    ...(skippedDates.length > 0 ? [`It is skipped on ${skippedDates.join(", ")}.`] : []),
    ...warnings.map((warning) => `Warning: ${warning}`),
  ];
}

function describeReminder(reminder: Reminder): string[] {
  const { time, timezone, payload } = reminder;
  const when = `${time}, ${describeDays(reminder)}, in ${timezone ?? "the user's zone"}`;
  return [`${clipped(payload.title)}: ${when}`, ...describeNext(reminder)];
}

const describeDays = ({ days }: Reminder): string => (days.length === 7 ? "every day" : days.join(","));

function enabling(name: string, description: string, enabled: boolean): Command {
  return ofUser(`${name} <label>`, description, [`reminders ${name} lunch --user u_42`]).action(
    async (label: string, flags: UserFlags) => {
      show(flags, await connect().reminders.update(flags.user, label, { enabled }), describeNext);
    },
  );
}

export function remindersCommand(): Command {
  const list = withPaging(ofUser("list", "List a user's reminders", ["reminders --user u_42"])).action(
    async (flags: UserFlags & ListFlags) => {
      const { reminders } = connect();
      await showList(flags, "reminders", (paging) => reminders.list(flags.user, paging), {
        label: (row) => row.label,
        time: (row) => row.time,
        days: describeDays,
        zone: (row) => row.timezone ?? "the user's",
        next: (row) => (row.nextAt ? time(row.nextAt) : "paused"),
        title: (row) => clipped(row.payload.title),
      });
    },
  );

  const set = withWording(
    ofUser("set <label>", "Make or replace a reminder", [
      'reminders set lunch --user u_42 --time 12:30 --days mon,fri --title "Lunch" --body "Log it"',
    ]),
  )
    .requiredOption("--time <HH:MM>", "the local time of day; required", once)
    .option("--days <list>", "such as mon,wed,fri (default: every day)", once)
    .option("--url <url>", "what a click opens", once)
    .option("--timezone <zone>", "such as Asia/Tokyo (default: the user's)", once)
    .option("--category <name>", "people can turn a category off", once)
    .option("--bypass-quiet-hours", "deliver in quiet hours too")
    .action(async (label: string, flags: SetFlags) => {
      const { user, time, url, timezone, category, bypassQuietHours } = flags;
      const days = flags.days?.split(/[\s,;]+/).filter(Boolean) as Reminder["days"] | undefined;
      const reminder = { time, days, timezone, category, bypassQuietHours, payload: { ...wordingOf(flags), url } };
      show(flags, await connect().reminders.put(user, label, reminder), describeNext);
    });

  const get = ofUser("get <label>", "Show one reminder", ["reminders get lunch --user u_42"]).action(
    async (label: string, flags: UserFlags) => {
      show(flags, await connect().reminders.get(flags.user, label), describeReminder);
    },
  );

  const skip = ofUser("skip <label>", "Skip it on one day", ["reminders skip lunch --user u_42 --date today"])
    .option("--date <date>", "such as 2027-01-05, or today (default: its next occurrence)", once)
    .action(async (label: string, flags: UserFlags & { date?: string }) => {
      show(flags, await connect().reminders.skip(flags.user, label, { date: flags.date }), describeNext);
    });

  const unskip = ofUser("unskip <label>", "Undo its skips", ["reminders unskip lunch --user u_42"]).action(
    async (label: string, flags: UserFlags) => {
      show(flags, await connect().reminders.unskip(flags.user, label), describeNext);
    },
  );

  const pause = enabling("pause", "Stop it until it is resumed", false);
  const resume = enabling("resume", "Let a paused reminder go out again", true);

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

  return group("reminders", "List, set, skip, pause and delete a user's reminders", [
    list,
    get,
    set,
    skip,
    unskip,
    pause,
    resume,
    remove,
  ]);
}
