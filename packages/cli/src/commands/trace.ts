import type { Notification, Shirase, Subscription, TracedDelivery, User } from "@shirase/sdk";
import type { Command } from "commander";
import { connect, unless } from "../client.ts";
import { command } from "../command.ts";
import { once, wholeNumber } from "../flags.ts";
import { everything, LARGEST_PAGE } from "../listing.ts";
import { explained } from "../outcome.ts";
import { clipped, show, table, time } from "../output.ts";
import { DEVICE_COLUMNS, findDevice } from "./subscribers.ts";

interface TraceFlags {
  json?: boolean;
  user?: string;
  device?: string;
  notification?: string;
  limit: number;
}

interface Subject {
  user: User | null;
  /** Null where the key may not list devices. */
  devices: Subscription[] | null;
}

interface Trace extends Subject {
  deliveries: TracedDelivery[];
  /** What keeps pushes away that no delivery records. */
  findings: string[];
}

export function traceCommand(): Command {
  return command("trace", "Find out why a user or a device did not get something", [
    "trace --user u_42",
    "trace --user u_42 --notification ntf_123",
    "trace --device sub_7",
  ])
    .option("--user <id>", "your id for the user", once)
    .option("--device <id>", "a subscription's id, endpoint or Expo token; needs a full key", once)
    .option("--notification <id>", "only this notification", once)
    .option("--limit <number>", "how many deliveries to list", wholeNumber, 20)
    .action(async (flags: TraceFlags) => {
      if (!flags.user === !flags.device) throw new Error("Give either --user or --device. See: shirase trace --help");
      show(flags, await trace(connect(), flags), describe);
    });
}

async function trace(client: Shirase, flags: TraceFlags): Promise<Trace> {
  const { user: userId = "", limit } = flags;
  const notification = flags.notification ? await client.notifications.get(flags.notification) : undefined;
  const device = flags.device ? await findDevice(client, flags.device) : undefined;
  const subject = await (device ? ownerOf(client, device) : devicesOf(client, userId));

  let deliveries: TracedDelivery[];
  if (notification) {
    const { id: notificationId, title, createdAt } = notification;
    const filter = device ? { subscriptionId: device.id } : { userId };
    const { data } = await client.notifications.deliveries(notificationId, { ...filter, limit });
    deliveries = data.map((delivery) => ({ ...delivery, notificationId, title: title ?? "", createdAt }));
  } else {
    const list = device
      ? client.subscriptions.deliveries(device.id, { limit })
      : client.users.deliveries(userId, { limit });
    deliveries = (await list).data;
  }

  const findings = obstacles(subject);
  if (deliveries.length === 0) findings.push(whyNone(subject, notification));
  return { ...subject, deliveries, findings };
}

async function ownerOf(client: Shirase, device: Subscription): Promise<Subject> {
  return { user: device.userId === null ? null : await client.users.get(device.userId), devices: [device] };
}

async function devicesOf(client: Shirase, userId: string): Promise<Subject> {
  const user = await unless("NOT_FOUND", client.users.get(userId));
  if (!user) {
    throw new Error(
      `This app has no user ${JSON.stringify(userId)}. Check its spelling and case, and that the site calls shirase.identify().`,
    );
  }
  const devices = everything(client.subscriptions.list({ userId, limit: LARGEST_PAGE }));
  return { user, devices: (await unless("INSUFFICIENT_SCOPE", devices)) ?? null };
}

function obstacles({ user, devices }: Subject): string[] {
  const active = devices?.filter(({ status }) => status === "active");
  const found = active?.length === 0 ? ["There is no active device. The person has to subscribe."] : [];
  for (const { id, preferences } of [...(user ? [user] : []), ...(active ?? [])]) {
    const { pausedUntil, quietHours, categories } = preferences;
    const off = Object.entries(categories ?? {}).flatMap(([name, on]) => (on ? [] : name));
    if (pausedUntil && Date.parse(pausedUntil) > Date.now()) found.push(`${id} has paused until ${time(pausedUntil)}.`);
    if (quietHours) found.push(`${id} has quiet hours from ${quietHours.start} to ${quietHours.end}.`);
    if (off.length > 0) found.push(`${id} has turned off: ${off.join(", ")}.`);
  }
  return found;
}

function whyNone({ devices }: Subject, notification?: Notification): string {
  if (!notification) return "No recent notification was addressed to them.";
  const { id, status, audience, finishedAt } = notification;
  if (status === "canceled") return `${id} was canceled before it came to them. It was for: ${audience}.`;
  if (status !== "done") return `${id} is still ${status}, and has not come to them. It is for: ${audience}.`;
  if (finishedAt && devices?.length && devices.every(({ createdAt }) => createdAt > finishedAt)) {
    return `They subscribed after ${id} was sent.`;
  }
  return `${id} was for: ${audience}. They had no active device in that audience, or had already had its event key.`;
}

function describe({ user, devices, deliveries, findings }: Trace): string[] {
  const sections = [
    user ? [`User ${user.id}${user.tags.length > 0 ? `, tagged ${user.tags.join(", ")}` : ""}`] : [],
    devices === null ? ["Listing the devices needs a full key."] : [],
    devices?.length ? table(devices, DEVICE_COLUMNS) : [],
    deliveries.length === 0
      ? []
      : table(deliveries, {
          time: (row) => time(row.createdAt),
          notification: (row) => row.notificationId,
          device: (row) => row.subscriptionId,
          outcome: (row) => (row.clicked ? "clicked" : row.displayed ? "displayed" : row.outcome),
          why: (row) => (row.nextAttemptAt ? `${row.code}, next at ${time(row.nextAttemptAt)}` : row.code),
          title: (row) => clipped(row.title),
        }),
    explained(deliveries.filter(({ outcome }) => outcome !== "sent")),
    findings,
  ];
  return sections.flatMap((lines) => (lines.length > 0 ? ["", ...lines] : [])).slice(1);
}
