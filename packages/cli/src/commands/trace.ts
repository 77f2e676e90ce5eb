import type {
  Delivery,
  JourneyRun,
  Obstacle,
  Shirase,
  Subscription,
  TracedDelivery,
  TraceItem,
  User,
} from "@shirase/sdk";
import type { Command } from "commander";
import { connect, unless } from "../client.ts";
import { command } from "../command.ts";
import { once, wholeNumber } from "../flags.ts";
import { everything, LARGEST_PAGE } from "../listing.ts";
import { explained } from "../outcome.ts";
import { clipped, show, table, time } from "../output.ts";
import { RUN_COLUMNS } from "./journeys.ts";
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
  obstacles: Obstacle[];
  journeys: JourneyRun[];
  notifications: TraceItem[];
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
    .option("--limit <number>", "how many to list", wholeNumber, 20)
    .action(async (flags: TraceFlags) => {
      if (!flags.user === !flags.device) throw new Error("Give either --user or --device. See: shirase trace --help");
      show(flags, await trace(connect(), flags), describe);
    });
}

async function trace(client: Shirase, flags: TraceFlags): Promise<Trace> {
  const { user: userId = "", notification: notificationId, limit } = flags;
  const device = flags.device ? await findDevice(client, flags.device) : undefined;
  const subject = await (device ? ownerOf(client, device) : devicesOf(client, userId));

  const list = client.notifications.trace({
    ...(device ? { subscriptionId: device.id } : { userId }),
    notificationId,
    limit,
  });
  const notifications: TraceItem[] = [];
  for await (const item of list) if (notifications.push(item) >= limit) break;
  const { obstacles, journeys } = await list;

  const findings = obstacles.map(sentences);
  const silent = notificationId ? notifications.filter(({ deliveries }) => deliveries.length === 0) : [];
  findings.push(...silent.map((item) => `${item.notificationId} was for: ${item.audience}. ${sentences(item)}`));
  if (notifications.length === 0) findings.push("No recent notification was addressed to them.");

  const deliveries = notificationId
    ? await deliveriesOf(client, notificationId, notifications)
    : (
        await (device
          ? client.subscriptions.deliveries(device.id, { limit })
          : client.users.deliveries(userId, { limit }))
      ).data;
  return { ...subject, obstacles, journeys, notifications, deliveries, findings };
}

async function deliveriesOf(client: Shirase, notificationId: string, items: TraceItem[]): Promise<TracedDelivery[]> {
  const { createdAt } = await client.notifications.get(notificationId);
  return items.flatMap(({ title, deliveries }) =>
    deliveries.map((delivery) => ({ ...delivery, notificationId, title: title ?? "", createdAt })),
  );
}

function sentences({ reason, fix }: Obstacle | TraceItem): string {
  return fix ? `${reason}. ${fix}` : `${reason}.`;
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

/** A row for each device, or one for a notification that left no delivery. */
function rowsOf(item: TraceItem): (TraceItem & { delivery?: Delivery })[] {
  if (item.deliveries.length === 0) return [item];
  return item.deliveries.map((delivery) => ({ ...item, ...delivery, delivery }));
}

function describe({ user, devices, journeys, notifications, findings }: Trace): string[] {
  const rows = notifications.flatMap(rowsOf);
  const unsaid = rows.filter(
    ({ outcome, reason }) => outcome !== "sent" && !findings.some((line) => line.includes(reason)),
  );
  const sections = [
    user ? [`User ${user.id}${user.tags.length > 0 ? `, tagged ${user.tags.join(", ")}` : ""}`] : [],
    devices === null ? ["Listing the devices needs a full key."] : [],
    devices?.length ? table(devices, DEVICE_COLUMNS) : [],
    journeys.length > 0 ? table(journeys, RUN_COLUMNS) : [],
    rows.length === 0
      ? []
      : table(rows, {
          time: (row) => time(row.sendAt),
          notification: (row) => row.notificationId,
          device: ({ delivery }) => delivery?.subscriptionId ?? null,
          outcome: ({ delivery, outcome }) =>
            delivery?.clicked ? "clicked" : delivery?.displayed ? "displayed" : outcome,
          why: ({ delivery, code, inferred }) =>
            delivery?.nextAttemptAt
              ? `${code}, next at ${time(delivery.nextAttemptAt)}`
              : inferred
                ? `${code} (inferred)`
                : code,
          title: (row) => clipped(row.title),
        }),
    explained(unsaid),
    findings,
  ];
  return sections.flatMap((lines) => (lines.length > 0 ? ["", ...lines] : [])).slice(1);
}
