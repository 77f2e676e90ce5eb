import { fieldError } from "@shirase/contract/errors";
import type { JourneyRun } from "@shirase/contract/journeys";
import type { TraceQuery } from "@shirase/contract/trace";
import { and, desc, eq, isNull, sql } from "drizzle-orm";
import type { App } from "../../apps/app.ts";
import { devicePerson, userPerson } from "../../audience/events/people.ts";
import { type SubscriptionRow, subscriptions, type UserRow, users } from "../../audience/schema.ts";
import { findSubscription } from "../../audience/subscriptions.ts";
import { devicesEverOf } from "../../delivery/store/recipient-index.ts";
import { formerDevices } from "../../delivery/store/recipient-schema.ts";
import { listRuns } from "../../features/journeys/runs.ts";
import { selectAll } from "../../platform/commit.ts";
import type { Core } from "../../platform/core.ts";
import { type ReminderFacts, readReminders } from "./reminders.ts";

/** The user or the device that a trace is about. */
export interface Subject {
  kind: "user" | "device";
  userId: string | null;
  user: UserRow | undefined;
  /** As they are now, active or not. */
  devices: SubscriptionRow[];
  /** The devices whose deliveries may be theirs. */
  deviceIds: number[];
  /** The devices of the same users, each with its user. The batch of a send to one user begins with one of them. */
  related: { id: number; userId: string | null }[];
  reminders: ReminderFacts[];
  /** The latest. */
  journeys: JourneyRun[];
}

/** Each device is looked for in each notification of a page. The newest are taken. */
const MAX_DEVICES = 100;
const MAX_FORMER_USERS = 10;
const RUNS_SHOWN = { limit: 50 };

async function readUser(core: Core, app: App, userId: string | null): Promise<Pick<Subject, "user" | "reminders">> {
  if (userId === null) return { user: undefined, reminders: [] };
  const [[user], reminders] = await Promise.all([
    core.db
      .select()
      .from(users)
      .where(and(eq(users.appId, app.id), eq(users.id, userId))),
    readReminders(core, app, userId),
  ]);
  return { user, reminders };
}

function relatedDevices(core: Core, app: App, userIds: string[]): Promise<Subject["related"]> {
  return selectAll<Subject["related"][number]>(
    core,
    userIds.map(
      (userId) => sql`SELECT former.id, ${userId} AS userId FROM (${devicesEverOf(app.id, userId)}) AS former
        ORDER BY former.id DESC LIMIT ${MAX_DEVICES}`,
    ),
  );
}

async function userSubject(core: Core, app: App, userId: string): Promise<Subject> {
  const [profile, related, devices] = await Promise.all([
    readUser(core, app, userId),
    relatedDevices(core, app, [userId]),
    core.db
      .select()
      .from(subscriptions)
      .where(and(eq(subscriptions.appId, app.id), eq(subscriptions.userId, userId)))
      .orderBy(desc(isNull(subscriptions.inactiveReason)), desc(subscriptions.id))
      .limit(MAX_DEVICES),
  ]);
  const deviceIds = [...new Set([...devices, ...related].map(({ id }) => id))];
  const { data: journeys } = await listRuns(core, app, [userPerson(userId)], RUNS_SHOWN);
  return {
    kind: "user",
    userId,
    ...profile,
    journeys,
    devices,
    deviceIds,
    related: deviceIds.map((id) => ({ id, userId })),
  };
}

async function deviceSubject(core: Core, app: App, subscriptionId: string): Promise<Subject> {
  const device = await findSubscription(core, app, subscriptionId);
  const { id, userId } = device;
  const former = await core.db
    .select({ userId: formerDevices.userId })
    .from(formerDevices)
    .where(eq(formerDevices.subscriptionId, id))
    .orderBy(desc(formerDevices.leftAt))
    .limit(MAX_FORMER_USERS);
  const [profile, related] = await Promise.all([
    readUser(core, app, userId),
    relatedDevices(
      core,
      app,
      [device, ...former].flatMap((row) => row.userId ?? []),
    ),
  ]);
  const { data } = await listRuns(core, app, [userId === null ? devicePerson(id) : userPerson(userId)], RUNS_SHOWN);
  const journeys = data.filter((run) => run.userId !== null || run.subscriptionId === subscriptionId);
  return { kind: "device", userId, ...profile, journeys, devices: [device], deviceIds: [id], related };
}

export function readSubject(core: Core, app: App, { userId, subscriptionId }: TraceQuery): Promise<Subject> {
  if (userId !== undefined && subscriptionId !== undefined)
    throw fieldError("INVALID_INPUT", "subscriptionId", "cannot be used with userId");
  if (userId !== undefined) return userSubject(core, app, userId);
  if (subscriptionId !== undefined) return deviceSubject(core, app, subscriptionId);
  throw fieldError("INVALID_INPUT", "userId", "is required, unless subscriptionId is given");
}
