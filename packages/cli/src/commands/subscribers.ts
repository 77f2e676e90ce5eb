import type { Shirase, Subscription, SubscriptionQuery } from "@shirase/sdk";
import type { Command } from "commander";
import { type AttributeFlags, changeOf, describeProfile, withAttributeFlags } from "../attribute-flags.ts";
import { connect } from "../client.ts";
import { command, group } from "../command.ts";
import { once } from "../flags.ts";
import { type ListFlags, showList, withPaging } from "../listing.ts";
import { aligned, type Cell, clipped, counted, show, time } from "../output.ts";
import { type AudienceFlags, audienceOf, withAudience } from "./audience-flags.ts";

type Filters = Pick<SubscriptionQuery, "status" | "service" | "tag" | "topic" | "search"> & { user?: string };

export const DEVICE_COLUMNS: Record<string, (device: Subscription) => Cell> = {
  device: (row) => row.id,
  status: (row) => (row.inactiveReason ? `inactive (${row.inactiveReason})` : row.status),
  service: (row) => row.service,
  subscribed: (row) => time(row.createdAt),
  user: (row) => clipped(row.userId),
  tags: (row) => clipped(row.tags.join(", ")) || null,
  topics: (row) => clipped(row.topics.join(", ")) || null,
};

export async function findDevice(client: Shirase, idOrEndpoint: string): Promise<Subscription> {
  if (idOrEndpoint.startsWith("sub_")) return client.subscriptions.get(idOrEndpoint);
  for await (const device of client.subscriptions.list({ search: idOrEndpoint })) {
    if (device.endpoint === idOrEndpoint) return device;
  }
  throw new Error("No subscription has that endpoint. Give the whole of it, or an id such as sub_7.");
}

function removeManyCommand(): Command {
  const examples = ["subscribers remove --tag bot", "subscribers remove --tag bot --yes"];
  return withAudience(command("remove", "Count the devices that match and, with --yes, unsubscribe them", examples))
    .option("--yes", "unsubscribe them")
    .action(async (flags: AudienceFlags & { yes?: boolean; json?: boolean }) => {
      const { to } = audienceOf(flags);
      if (!to) throw new Error("Say which devices, with --user, --topic, tags, --device, --segment or --where.");
      const dryRun = !flags.yes;
      const { removed } = await connect().subscriptions.remove({ to, dryRun });
      const devices = counted(removed, "device");
      const words = dryRun ? `This matches ${devices}. Add --yes to unsubscribe them.` : `Unsubscribed ${devices}.`;
      show(flags, { removed, dryRun }, () => [words]);
    });
}

export function subscribersCommand(): Command {
  const examples = ["subscribers", "subscribers --user u_42", "subscribers --topic news --all --json"];
  const list = withPaging(command("list", "List subscriptions, newest first", examples))
    .option("--status <status>", "active or inactive", once)
    .option("--service <name>", "fcm, mozilla, apple, wns, expo or other", once)
    .option("--user <id>", "of this user", once)
    .option("--tag <name>", "with this tag", once)
    .option("--topic <name>", "following this topic", once)
    .option("--search <text>", "an id, or the beginning of a user id or an endpoint", once)
    .action(async (flags: ListFlags & Filters) => {
      const { status, service, user: userId, tag, topic, search } = flags;
      const filters = { status, service, userId, tag, topic, search };
      const { subscriptions } = connect();
      await showList(flags, "subscribers", (paging) => subscriptions.list({ ...filters, ...paging }), DEVICE_COLUMNS);
    });

  const inspect = command("show <device>", "Show one, by its id or endpoint", ["subscribers show sub_7"]).action(
    async (device: string, flags: { json?: boolean }) => {
      show(flags, await findDevice(connect(), device), (found) =>
        aligned(
          Object.entries(found).map(([field, value]) => [
            field,
            typeof value === "string" || value === null ? value : JSON.stringify(value),
          ]),
        ),
      );
    },
  );

  const remove = command("delete <device>", "Delete one, by its id or endpoint", ["subscribers delete sub_7"]).action(
    async (device: string, flags: { json?: boolean }) => {
      const client = connect();
      const { id } = await findDevice(client, device);
      await client.subscriptions.delete(id);
      show(flags, { id, deleted: true }, () => [`Deleted ${id}.`]);
    },
  );

  const erase = command("erase <device>", "Erase one, with what was sent to its endpoint", [
    "subscribers erase sub_7",
  ]).action(async (device: string, flags: { json?: boolean }) => {
    const client = connect();
    const { id } = await findDevice(client, device);
    await client.subscriptions.erase(id);
    show(flags, { id, erased: true }, () => [`Erased ${id}.`]);
  });

  const update = withAttributeFlags(
    command("update <device>", "Change a device's attributes and tags", ["subscribers update sub_7 --set theme=dark"]),
  ).action(async (device: string, flags: AttributeFlags) => {
    const [change, client] = [changeOf(flags), connect()];
    show(flags, await client.subscriptions.update((await findDevice(client, device)).id, change), describeProfile);
  });

  const members = [list, inspect, update, remove, erase, removeManyCommand()];
  return group("subscribers", "List, show, change, delete and erase subscriptions", members);
}
