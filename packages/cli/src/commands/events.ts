import { formatValue } from "@shirase/contract/report-words";
import type { EventInput, KnownNames } from "@shirase/sdk";
import { type Command, InvalidArgumentError } from "commander";
import { connect } from "../client.ts";
import { command, group } from "../command.ts";
import { json, once } from "../flags.ts";
import { type ListFlags, showList, withPaging } from "../listing.ts";
import { aligned, clipped, show, time } from "../output.ts";

interface PersonFlags {
  json?: boolean;
  user?: string;
  device?: string;
}

function withPerson(made: Command): Command {
  return made
    .option("--user <id>", "whose event it is", once)
    .option("--device <id>", "in place of --user, such as sub_7", once);
}

function checkPerson({ user, device }: PersonFlags): void {
  if (Boolean(user) === Boolean(device)) throw new Error("Give either --user or --device.");
}

function amount(value: string): number {
  if (!/^-?\d+(\.\d+)?$/.test(value.trim())) throw new InvalidArgumentError("Give a number such as 1234.50.");
  return Number(value);
}

function describeNames({ user, device, events }: KnownNames): string[] {
  const rows = [
    ...user.map(({ name, type }) => [`user.${name}`, type]),
    ...device.map(({ name, type }) => [`device.${name}`, type]),
    ...events.map((name) => [name, "event"]),
  ];
  return rows.length > 0 ? aligned(rows) : ["No attributes or events yet."];
}

export function eventsCommand(): Command {
  const names = command("names", "List the names of attributes and events in use", ["events"]).action(
    async (flags: { json?: boolean }) => show(flags, await connect().events.names(), describeNames),
  );

  const list = withPaging(
    withPerson(command("list", "List someone's events, newest first", ["events list --user u_42"])),
  ).action(async (flags: ListFlags & PersonFlags) => {
    checkPerson(flags);
    const { events } = connect();
    const { user, device = "" } = flags;
    await showList(
      flags,
      "events",
      (paging) => (user ? events.ofUser(user, paging) : events.ofSubscription(device, paging)),
      {
        when: (row) => time(row.createdAt),
        event: (row) => clipped(row.name),
        value: ({ value, currency }) => (value !== null && currency ? formatValue({ [currency]: value }) : null),
        data: (row) => clipped(row.data && JSON.stringify(row.data)),
      },
    );
  });

  const example = "events track purchase --user u_42 --id order-7 --value 12.50 --currency EUR";
  const track = withPerson(command("track <name>", "Report something that someone did", [example]))
    .option("--id <id>", "your own id for it; a repeat counts once", once)
    .option("--data <json>", "an object, which journeys can read", json)
    .option("--value <number>", "what it is worth", amount)
    .option("--currency <code>", "of --value; USD by default", once)
    .action(async (name: string, flags: PersonFlags & Pick<EventInput, "id" | "data" | "value" | "currency">) => {
      checkPerson(flags);
      const { user: userId, device: subscriptionId, id, data, value, currency } = flags;
      const result = await connect().events.track({ name, userId, subscriptionId, id, data, value, currency });
      show(flags, result, ({ accepted }) => [
        accepted ? `Stored ${name}.` : "An event with this id was stored before.",
      ]);
    });

  return group("events", "Report and list what people do", [names, list, track]);
}
