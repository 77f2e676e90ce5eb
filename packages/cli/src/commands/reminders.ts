import { describeRecurrence } from "@shirase/contract/recurrence-words";
import type { Reminder } from "@shirase/sdk";
import type { Command } from "commander";
import { connect } from "../client.ts";
import { command, group } from "../command.ts";
import { delay, json, once } from "../flags.ts";
import { everything, type ListFlags, showList, withPaging } from "../listing.ts";
import { clipped, show, time } from "../output.ts";
import { type WordingFlags, withWording, wordingOf } from "./wording-flags.ts";

interface UserFlags {
  json?: boolean;
  user: string;
}

interface SetFlags extends UserFlags, WordingFlags, Pick<Reminder, "rrule" | "start" | "until" | "inbox" | "unless"> {
  time: string;
  /** In milliseconds. */
  snooze?: number;
  days?: string;
  url?: string;
  timezone?: string;
  category?: string;
  bypassQuietHours?: boolean;
}

function ofUser(...described: Parameters<typeof command>): Command {
  return command(...described).requiredOption("--user <id>", "whose; required", once);
}

function describeNext({ label, enabled, nextAt, skippedDates, warnings }: Reminder): string[] {
  return [
    nextAt ? `${label} is next due at ${time(nextAt)}.` : `${label} ${enabled ? "has ended" : "is paused"}.`,
    ...(skippedDates.length > 0 ? [`It is skipped on ${skippedDates.join(", ")}.`] : []),
    ...warnings.map((warning) => `Warning: ${warning}`),
  ];
}

function describeReminder(reminder: Reminder): string[] {
  const { time, times, start, until, timezone, payload } = reminder;
  const rule = times || start || until ? describeRecurrence(reminder) : `${time}, ${describeDays(reminder)}`;
  const when = `${rule}, in ${timezone ?? "the user's zone"}`;
  return [`${clipped(payload.title)}: ${when}`, ...describeNext(reminder)];
}

const describeDays = ({ days, rrule }: Reminder): string => rrule ?? (days.length === 7 ? "every day" : days.join(","));

const split = (list: string): string[] => list.split(/[\s,;]+/).filter(Boolean);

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
        time: (row) => row.times?.join(",") ?? row.time,
        days: describeDays,
        zone: (row) => row.timezone ?? "the user's",
        next: (row) => (row.nextAt ? time(row.nextAt) : row.enabled ? "ended" : "paused"),
        title: (row) => clipped(row.payload.title),
      });
    },
  );

  const set = withWording(
    ofUser("set <label>", "Make or replace a reminder", [
      'reminders set lunch --user u_42 --time 12:30 --days mon,fri --title "Lunch" --body "Log it"',
      'reminders set pill --user u_42 --time 08:00,20:00 --rrule "FREQ=DAILY;INTERVAL=3" --start 2027-01-05 --snooze 10m --title "Pill" --body "Take one"',
    ]),
  )
    .requiredOption("--time <HH:MM>", "the local time of day, or several with commas; required", once)
    .option("--days <list>", "such as mon,wed,fri (default: every day)", once)
    .option("--rrule <rule>", "in place of --days, such as FREQ=MONTHLY;BYMONTHDAY=-1; needs --start", once)
    .option("--start <date>", "the first local date", once)
    .option("--until <date>", "the last local date", once)
    .option("--unless <json>", "a filter: if the user matches it when one is due, that one is dropped", json)
    .option("--inbox", "also store each in the user's inbox")
    .option("--snooze <duration>", "add a snooze button, such as 10m", delay)
    .option("--url <url>", "what a click opens", once)
    .option("--timezone <zone>", "such as Asia/Tokyo (default: the user's)", once)
    .option("--category <name>", "people can turn a category off", once)
    .option("--bypass-quiet-hours", "deliver in quiet hours too")
    .action(async (label: string, flags: SetFlags) => {
      const { user, url, snooze, rrule, start, until, timezone, category, bypassQuietHours, inbox, unless } = flags;
      const times = split(flags.time);
      const days = flags.days === undefined ? undefined : (split(flags.days) as Reminder["days"]);
      const actions = snooze ? [{ action: "snooze", title: "Snooze", seconds: snooze / 1000 }] : undefined;
      const reminder = {
        ...(/[,;]/.test(flags.time) ? { times } : { time: flags.time }),
        ...{ days, rrule, start, until, timezone, category, bypassQuietHours, inbox, unless },
        payload: { ...wordingOf(flags), url, actions },
      };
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

  const snooze = ofUser("snooze <label>", "Send its latest occurrence again, later", [
    "reminders snooze lunch --user u_42 --for 10m",
  ])
    .requiredOption("--for <duration>", "such as 10m or 2h; required", delay)
    .action(async (label: string, flags: UserFlags & { for: number }) => {
      const snoozed = await connect().reminders.snooze(flags.user, label, { seconds: flags.for / 1000 });
      show(flags, snoozed, ({ snoozedUntil }) => [`${label} goes out again at ${time(snoozedUntil)}.`]);
    });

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
    snooze,
    pause,
    resume,
    remove,
  ]);
}
