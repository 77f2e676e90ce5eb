import type { AudienceInput, Notify } from "@shirase/sdk";
import { type Command, Option } from "commander";
import { connect } from "../client.ts";
import { command } from "../command.ts";
import { delay, json, once, repeatable, wholeNumber } from "../flags.ts";
import { report, type WaitFlags, withWait } from "../outcome.ts";
import { counted, note, show } from "../output.ts";
import { type AudienceFlags, audienceOf, withAudience } from "./audience-flags.ts";
import { type ExperimentFlags, experimentOf, withExperiment } from "./experiment-flags.ts";
import { type RestraintFlags, restraintOf, withRestraint } from "./restraint-flags.ts";
import { withWording, wordingOf } from "./wording-flags.ts";

type SendFlags = AudienceFlags &
  WaitFlags &
  RestraintFlags &
  ExperimentFlags &
  Omit<Notify, keyof AudienceInput | "tag"> & {
    in?: number;
    resource?: string[];
    extra?: unknown;
    idempotencyKey?: string;
    dryRun?: boolean;
  };

export function sendCommand(): Command {
  const send = command("send", "Send a notification", [
    'send --title "Hello" --body "To everyone" --wait',
    'send --title "Shipped" --body "Order 7 is on its way" --url /orders/7 --user u_42',
    'send --title "Sale" --body "Today only" --topic offers --in 2h',
    'send --title "Beta" --body "Try it" --tag beta --not-tag staff --dry-run',
  ]);
  withWait(send)
    .option("--dry-run", "count the devices in the audience, and send nothing")
    .option("--idempotency-key <key>", "a repeat with the same key sends nothing", once);

  withWording(send.optionsGroup("Content:"))
    .option("--url <url>", "what a click opens: a URL, or a path on the app's site", once)
    .option("--icon <url>", "the small picture", once)
    .option("--image <url>", "the large picture", once)
    .option("--data <json>", "for your own service worker", json)
    .option("--extra <json>", "further fields of POST /notify, such as actions or locales", json);

  withAudience(
    send.optionsGroup(
      "Audience (everyone, if none is named; different flags must all hold; repeat one for several names):",
    ),
  )
    .option("--endpoint <url>", "one device, by its endpoint or Expo token", once)
    .option("--except-user <id>", "leave this user out", repeatable)
    .option("--locale <tag>", "only devices in these languages", repeatable)

    .optionsGroup("Time (now, if none is named):")
    .option("--at, --send-at <time>", "an instant, such as 2027-01-05T09:00+09:00", once)
    .option("--local-time <time>", "in each recipient's zone, such as 2027-01-05T09:00", once)
    .addOption(
      new Option("--in <delay>", "from now, such as 90s, 30m, 2h or 1d")
        .argParser(delay)
        .conflicts(["sendAt", "localTime"]),
    )
    .option("--ttl <seconds>", "how long it is worth delivering (default: a day)", wholeNumber)

    .optionsGroup("Policy:")
    .addOption(new Option("--urgency <level>").choices(["very-low", "low", "normal", "high"]))
    .option("--collapse-key <key>", "replaces an undelivered push with the same key", once)
    .option("--category <name>", "people can turn a category off", once)
    .option("--bypass-quiet-hours", "deliver in quiet hours too")
    .option("--inbox", "also store it in each user's inbox")
    .option("--no-push", "store the inbox entry and push nothing; needs --inbox")
    .option("--private", "keep the text out of the push; needs --inbox")
    .option("--event-key <key>", "each user gets an event once", once)
    .option("--resource <name>", "what it is about; repeatable", repeatable);
  return withExperiment(withRestraint(send)).action(runSend);
}

async function runSend(flags: SendFlags): Promise<void> {
  const audience = audienceOf(flags);
  const notification = { ...payloadOf(flags), ...audience };
  const client = connect();
  if (flags.dryRun) {
    const count = await client.audience.count(audience);
    return show(flags, count, ({ devices }) => [`The audience has ${counted(devices, "device")}. Nothing was sent.`]);
  }

  const accepted = await client.notifications.send(notification, { idempotencyKey: flags.idempotencyKey });
  const { id, status, queued, warnings = [] } = accepted;
  const verb = status === "scheduled" ? "Scheduled" : "Accepted";
  const summary = `${verb} ${id} for ${counted(queued, "device")}.`;
  // Before the wait, so that the id is known even if the wait is cut short.
  if (flags.wait) note(summary);
  else show(flags, accepted, () => [summary]);
  note(...warnings.map((warning) => `warning: ${warning}`));
  if (
    queued === 0 &&
    [flags.user, flags.topic, flags.tag, flags.anyTag, flags.notTag].flat().some((name) => name?.includes(","))
  ) {
    note("A comma does not separate names. Repeat the flag, as in: --user a --user b");
  }
  if (flags.wait) await report(client, id, flags, accepted.warnings);
}

function payloadOf(flags: SendFlags): Notify {
  const { url, icon, image, data, localTime, ttl, urgency, collapseKey, category } = flags;
  const sendAt = flags.in ? new Date(Date.now() + flags.in).toISOString() : flags.sendAt;
  const { bypassQuietHours, inbox, eventKey, resource: resources, extra = {} } = flags;
  const content = { ...wordingOf(flags), url, icon, image, data };
  const policy = {
    category,
    bypassQuietHours,
    inbox,
    push: flags.push ? undefined : false,
    private: flags.private,
    eventKey,
    resources,
  };
  const payload = {
    ...content,
    sendAt,
    localTime,
    ttl,
    urgency,
    collapseKey,
    ...policy,
    ...restraintOf(flags),
    ...experimentOf(flags),
  };

  if (typeof extra !== "object" || extra === null || Array.isArray(extra)) {
    throw new Error('--extra must be a JSON object, such as {"tag": "order-7"}.');
  }
  const flagged = [...Object.keys(payload), "to", "endpoint", "exceptUserIds", "onlyLocales"];
  const doubled = flagged.find((field) => field in extra);
  if (doubled) throw new Error(`--extra cannot set ${doubled}, which has flags of its own. See: shirase send --help`);
  return { ...payload, ...extra };
}
