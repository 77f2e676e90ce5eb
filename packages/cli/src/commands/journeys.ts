import { placeSteps } from "@shirase/contract/journey-steps";
import { describePlace, describeStep, describeStepCounts, describeTrigger } from "@shirase/contract/journey-words";
import { READY_JOURNEYS } from "@shirase/contract/ready-journeys";
import type { Journey, JourneyInput, JourneyRun, JourneyTest } from "@shirase/sdk";
import { type Command, Option } from "commander";
import { connect } from "../client.ts";
import { command, group } from "../command.ts";
import { json, once, repeatable } from "../flags.ts";
import { type ListFlags, showList, withPaging } from "../listing.ts";
import { counted, show, time } from "../output.ts";

interface Flags {
  json?: boolean;
  stop?: boolean;
}

interface PersonFlags {
  user?: string;
  device?: string;
}

const STOP = ["--stop", "also stop those who are in it now"] as const;

export const RUN_COLUMNS: Record<string, (run: JourneyRun) => string | null> = {
  journey: ({ journey, test }) => (test ? `${journey} (test)` : journey),
  key: (run) => run.key,
  started: (run) => time(run.startedAt),
  at: (run) => describePlace(run.step),
  "where it stands": ({ reason, nextAt }) => (nextAt ? `${reason}, until ${time(nextAt)}` : reason),
};

function describeJourney({ label, enabled, version, trigger, runs, steps, counts }: Journey): string[] {
  const lines = placeSteps(steps).map(({ path, step }, index) => {
    const own = counts[index];
    return `${describePlace(path)}: ${describeStep(step)}${own ? ` (${describeStepCounts(step, own).join(", ")})` : ""}`;
  });
  return [
    `${label} is ${enabled ? "enabled" : "disabled"}, at version ${version}. Trigger: ${describeTrigger(trigger)}`,
    `${runs.entered} entered, ${runs.active} in it now, ${runs.completed} completed, ${runs.exited} exited`,
    ...(runs.overLimit > 0 ? [`${counted(runs.overLimit, "run")} did not start, for want of room.`] : []),
    ...lines,
  ];
}

function forPerson(base: Command): Command {
  return base
    .option("--user <id>", "your id for the user", once)
    .option("--device <id>", "a subscription's id, such as sub_7", once)
    .hook("preAction", (self) => {
      const { user, device } = self.opts<PersonFlags>();
      if (!user === !device)
        throw new Error(`Give either --user or --device. See: shirase journeys ${self.name()} --help`);
    });
}

function setCommand(): Command {
  const ready = new Option("--ready <name>", "a ready journey, in place of --definition");
  return command("set <label>", "Make or replace a journey", [
    "journeys set welcome --ready welcome",
    'journeys set cart --definition "$(cat cart.json)"',
  ])
    .option("--definition <json>", "its trigger, steps and other fields", json)
    .addOption(ready.choices(Object.keys(READY_JOURNEYS)).conflicts("definition"))
    .option(...STOP)
    .action(async (label: string, flags: Flags & { definition?: JourneyInput; ready?: string }) => {
      const definition = flags.ready ? READY_JOURNEYS[flags.ready]?.definition : flags.definition;
      if (!definition) throw new Error("Give either --definition or --ready. See: shirase journeys set --help");
      const body = { ...definition, ...(flags.stop && { running: "stop" as const }) };
      show(flags, await connect().journeys.put(label, body), describeJourney);
    });
}

function testCommand(): Command {
  const example = `journeys test cart --user u_42 --data '{"cartId": 7}'`;
  return forPerson(command("test <label>", "Take one person through it now, without its waits", [example]))
    .option("--data <json>", "the data of the trigger's event", json)
    .option("--event <name>", "an event that is waited for and comes in time; repeatable", repeatable)
    .action(async (label: string, flags: Flags & PersonFlags & Pick<JourneyTest, "data"> & { event?: string[] }) => {
      const { user, device, data, event: events } = flags;
      const who = user ? { userId: user } : { subscriptionId: device };
      show(flags, await connect().journeys.test(label, { ...who, data, events }), ({ steps, notificationIds }) => [
        `It went through ${steps.map(describePlace).join("; ")}.`,
        notificationIds.length > 0 ? `Sending ${notificationIds.join(", ")}.` : "None of those sends.",
      ]);
    });
}

export function journeysCommand(): Command {
  const list = withPaging(command("list", "List the journeys", ["journeys"])).action(async (flags: ListFlags) => {
    const { journeys } = connect();
    await showList(flags, "journeys", (paging) => journeys.list(paging), {
      label: (row) => row.label,
      status: (row) => (row.enabled ? "enabled" : "disabled"),
      entered: (row) => String(row.runs.entered),
      "in it now": (row) => String(row.runs.active),
      trigger: (row) => describeTrigger(row.trigger),
    });
  });

  const get = command("get <label>", "Show its steps, with their counts", ["journeys get cart"]).action(
    async (label: string, flags: Flags) => show(flags, await connect().journeys.get(label), describeJourney),
  );

  const runs = withPaging(
    forPerson(command("runs", "Show where someone stands", ["journeys runs --user u_42"])),
  ).action(async (flags: ListFlags & PersonFlags) => {
    const [{ journeys }, { user, device = "" }] = [connect(), flags];
    await showList(
      flags,
      "runs",
      (paging) => (user ? journeys.runsOfUser(user, paging) : journeys.runsOfSubscription(device, paging)),
      RUN_COLUMNS,
    );
  });

  const enabling = (name: string, description: string, enabled: boolean): Command =>
    command(`${name} <label>`, description, [`journeys ${name} cart`]).action(async (label: string, flags: Flags) => {
      const running = flags.stop ? "stop" : undefined;
      show(flags, await connect().journeys.update(label, { enabled, running }), describeJourney);
    });

  const remove = command("delete <label>", "Delete it, and stop those who are in it", ["journeys delete cart"])
    .option("--finish", "let those who are in it finish")
    .action(async (label: string, flags: Flags & { finish?: boolean }) => {
      const { journeys } = connect();
      // The API deletes what is not there without complaint, which would hide a mistyped label.
      const exists = (await journeys.list()).data.some((journey) => journey.label === label);
      await journeys.delete(label, { running: flags.finish ? "finish" : "stop" });
      if (!exists) {
        const stopped = flags.finish
          ? ""
          : " Anyone who was left to finish a deleted one of that label is now stopped.";
        throw new Error(`No journey is labelled ${label}.${stopped}`);
      }
      show(flags, { label, deleted: true }, () => [`Deleted ${label}.`]);
    });

  const enable = enabling("enable", "Let people enter it", true);
  const disable = enabling("disable", "Let nobody else enter it", false).option(...STOP);
  const commands = [list, get, setCommand(), testCommand(), runs, enable, disable, remove];
  return group("journeys", "Send pushes after an event or a first subscription", commands);
}
