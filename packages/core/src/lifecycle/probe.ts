import { ShiraseError } from "@shirase/contract/errors";
import type { Probe, ProbeStep } from "@shirase/contract/probes";
import { and, eq, gt, type SQL, sql } from "drizzle-orm";
import { oneTimeTokens } from "../control/schema.ts";
import { commitOne, transact } from "../platform/commit.ts";
import { type Control, openDatabase } from "../platform/core.ts";
import { withoutFence } from "../platform/fence.ts";
import { newId } from "../platform/ids.ts";
import { describeError } from "../platform/log.ts";
import { type ProbeMessage, QUEUE_NAMES, type QueueName } from "../platform/messages.ts";
import { cronRuns } from "../platform/schema.ts";
import { HOUR } from "../platform/time.ts";
import { sendMessages } from "../platform/wakes.ts";
import { outdatedZones } from "../platform/zone-rules.ts";

/** The one row that holds the latest probe. It expires, and is pruned, as any token is. */
const ROW = "probe";
/** Over the 15 minutes that a new cron trigger can take to start. */
const KEPT_FOR = HOUR;
const CRON_STEP = "cron trigger";
/** Beside cron's own row, and never outside the transaction that writes it. */
const SCRATCH_ROW = 2;

type Result = { ms: number | SQL; error?: undefined } | { error: string; ms?: undefined };

/** The row's value. A step that is waiting is not in it. */
interface Findings {
  steps?: Record<string, { ms?: number; error?: string }>;
  consumerZones?: string[];
}

const queueStep = (queue: QueueName): string => `queue ${queue}`;
const databaseStep = (database: number): string => `database ${database}`;
const failure = (error: unknown): Result => ({ error: describeError(error).replace(/\n.*/s, "").slice(0, 300) });

function isProbe(id: string | undefined): SQL | undefined {
  return and(eq(oneTimeTokens.id, ROW), id === undefined ? undefined : eq(oneTimeTokens.identifier, id));
}

/** A step's first result stands, so a repeated message changes nothing. With no `id`, it is for whichever probe is there. */
async function record(control: Control, id: string | undefined, step: string, result: Result, more: Findings = {}) {
  const { value } = oneTimeTokens;
  const path = `$.steps."${step}"`;
  // Two machines' clocks differ.
  const entry = sql`json_object('ms', max(0, ${result.ms ?? null}), 'error', ${result.error ?? null})`;
  await commitOne(
    control,
    control.db
      .update(oneTimeTokens)
      .set({ value: sql`json_set(json_patch(${value}, ${JSON.stringify(more)}), ${path}, ${entry})` })
      .where(and(isProbe(id), sql`${value} -> ${path} IS NULL`)),
  );
}

/** Replaces the last probe, and gives the new one's id. Databases are reached as cron reaches them, through its queue. */
export async function startProbe(control: Control): Promise<string> {
  const now = new Date(control.now());
  const id = newId("prb", now.getTime());
  const expiresAt = new Date(now.getTime() + KEPT_FOR);
  const row = { id: ROW, identifier: id, value: "{}", expiresAt, createdAt: now, updatedAt: now };
  await commitOne(
    control,
    control.db.insert(oneTimeTokens).values(row).onConflictDoUpdate({ target: oneTimeTokens.id, set: row }),
  );
  for (const queue of QUEUE_NAMES) {
    const own: ProbeMessage = { kind: "probe", probe: id, queue, sentAt: control.now() };
    const databases = queue === "cron" ? [...control.databases.keys()] : [];
    const messages = [own, ...databases.map((database) => ({ ...own, database }))].map((body) => ({ body }));
    await sendMessages(control, queue, messages).catch((error) =>
      record(control, id, queueStep(queue), failure(error)),
    );
  }
  return id;
}

async function tryDatabase(control: Control, database: number): Promise<Result> {
  const core = withoutFence(openDatabase(control, database));
  const at = core.now();
  const scratch = eq(cronRuns.id, SCRATCH_ROW);
  const read = core.db.select({ at: cronRuns.at }).from(cronRuns).where(scratch);
  const { rows } = await transact(core, [
    core.db.insert(cronRuns).values({ id: SCRATCH_ROW, at }),
    read,
    core.db.delete(cronRuns).where(scratch),
  ]);
  return rows(read)[0]?.at === at ? { ms: core.now() - at } : { error: "The row that was written was not read back." };
}

export async function receiveProbe(control: Control, arrivedOn: QueueName, message: ProbeMessage): Promise<void> {
  const { probe, queue, sentAt, database } = message;
  // One that was dead-lettered says nothing good of its own queue, and was not sent to try this one.
  if (arrivedOn !== queue) return;
  if (database !== undefined) {
    return record(control, probe, databaseStep(database), await tryDatabase(control, database).catch(failure));
  }
  await record(control, probe, queueStep(queue), { ms: control.now() - sentAt }, { consumerZones: outdatedZones() });
}

/** A cron duty. */
export function noteProbe(control: Control): Promise<void> {
  return record(control, undefined, CRON_STEP, { ms: sql`${control.now()} - ${oneTimeTokens.createdAt}` });
}

export async function readProbe(control: Control, id: string): Promise<Omit<Probe, "address">> {
  const unexpired = gt(oneTimeTokens.expiresAt, new Date(control.now()));
  const row = await control.db
    .select()
    .from(oneTimeTokens)
    .where(and(isProbe(id), unexpired))
    .get();
  if (!row) throw new ShiraseError("NOT_FOUND", "There is no such probe. One lasts an hour, or until the next starts.");
  const { steps = {}, consumerZones = null } = JSON.parse(row.value) as Findings;

  function step(kind: ProbeStep["kind"], name: string): ProbeStep {
    const { ms = null, error = null } = steps[name] ?? {};
    return { kind, name, status: error !== null ? "failed" : ms === null ? "waiting" : "done", ms, error };
  }
  return {
    id,
    startedAt: row.createdAt.toISOString(),
    steps: [
      ...QUEUE_NAMES.map((queue) => step("queue", queueStep(queue))),
      ...[...control.databases.keys()].map((database) => step("database", databaseStep(database))),
      step("cron", CRON_STEP),
    ],
    outdatedZones: { api: outdatedZones(), consumer: consumerZones },
  };
}
