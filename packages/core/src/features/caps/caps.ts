import { type Cap, describeCap } from "@shirase/contract/restraint";
import { type SQL, sql } from "drizzle-orm";
import { type CappedPush, type CappedPushes, subscriptions, users } from "../../audience/schema.ts";
import type { Claim } from "../../delivery/send/claim.ts";
import type { Sendable } from "../../delivery/send/recheck.ts";
import type { Delivery } from "../../delivery/store/deliveries.ts";
import { enforce, skip, type Verdict } from "../../delivery/store/policy.ts";
import { selectAll, untilCommitted } from "../../platform/commit.ts";
import type { Core } from "../../platform/core.ts";
import { CONNECTIONS } from "../../platform/post.ts";
import { sha256 } from "../../platform/secrets.ts";
import { bare, chunked, rowsOf } from "../../platform/sql.ts";
import { countPush, covers, type Full, momentOf } from "./rule.ts";

/** A user's id, or that of a device with no user. */
type PersonId = string | number;

interface Person {
  id: PersonId;
  stored: CappedPushes | null;
  /** Their pushes that are about to leave. */
  sendables: Sendable[];
}

interface Judged {
  person: Person;
  verdicts: Map<Sendable, Verdict>;
  /** Missing where nothing has to be written. */
  next?: CappedPushes;
}

/** An app's caps, with the short hashes that stand for categories in a person's row. */
interface Rules {
  caps: Cap[];
  hashes: Map<string | undefined, string>;
  /** The claims whose batches have been worked on before. */
  resumed: Set<Claim>;
}

const HASH_LENGTH = 8;

async function rulesFor(caps: Cap[], sendables: Sendable[]): Promise<Rules> {
  const hashes: Rules["hashes"] = new Map();
  const named = caps.flatMap(({ categories = [] }) => categories);
  for (const name of new Set([...named, ...sendables.flatMap(({ message }) => message.category ?? [])]))
    hashes.set(name, (await sha256(name)).slice(0, HASH_LENGTH));
  const resumed = [...new Set(sendables.map(({ claim }) => claim))].filter(
    ({ batch, deliveries }) => batch.unrecorded > 1 || deliveries.some(({ attempts }) => attempts > 0),
  );
  return {
    caps: caps.map((cap) => ({ ...cap, categories: cap.categories?.map((name) => hashes.get(name) as string) })),
    hashes,
    resumed: new Set(resumed),
  };
}

/** Pushes that queue for a connection leave at some time in their claim's slice. Counted from now, they would free their slots early. */
function lastDeparture({ sliceEnd }: Claim, caps: Cap[], pushes: number, now: number): number {
  if (pushes < CONNECTIONS) return now;
  return Math.max(now, Math.min(sliceEnd, ...caps.map((cap) => now + momentOf(cap))));
}

/** A push waits only once, or a cap whose slots free often would hold a backlog in place of stopping it. */
function stopped({ code, expiresAt }: Delivery, { cap, freeAt }: Full): Verdict {
  return freeAt !== undefined && freeAt < expiresAt && code !== "awaiting_cap"
    ? { action: "wait", until: freeAt, code: "awaiting_cap" }
    : { action: "skip", code: "frequency_cap", detail: describeCap(cap) };
}

function judge({ caps, hashes, resumed }: Rules, person: Person, now: number, leavesBy: number): Judged {
  const { revision, pushes: before } = person.stored ?? { revision: 0, pushes: [] };
  const verdicts: Judged["verdicts"] = new Map();
  let pushes = before;
  for (const sendable of person.sendables) {
    const { claim, delivery, message } = sendable;
    const which = claim.notification.id.slice(-HASH_LENGTH) + (message.reminder?.id ?? message.variant ?? "");
    const push: CappedPush = [leavesBy, which, hashes.get(message.category) ?? ""];
    const result = countPush(caps, pushes, push, { now, late: resumed.has(claim) || delivery.code !== "queued" });
    if (Array.isArray(result)) pushes = result;
    else verdicts.set(sendable, stopped(delivery, result));
  }
  return { person, verdicts, next: pushes === before ? undefined : { revision: revision + 1, pushes } };
}

type PersonTable = typeof users | typeof subscriptions;

/** One statement for the users among `rows`, and one for the devices. Each row begins with its person's id. */
function byTable<Row>(
  appId: string,
  rows: [PersonId, ...unknown[]][],
  statement: (table: PersonTable, list: SQL, joined: SQL) => SQL<Row>,
): SQL<Row>[] {
  return [...Map.groupBy(rows, ([id]) => (typeof id === "string" ? users : subscriptions))].flatMap(([table, own]) =>
    chunked(own).map((chunk) =>
      statement(
        table,
        sql`${rowsOf(chunk)} AS person`,
        sql`${table.appId} = ${appId} AND ${table.id} = person.value ->> 0`,
      ),
    ),
  );
}

/** Gives those whose row no other sender had changed since it was read. */
async function store(core: Core, appId: string, judged: Judged[]): Promise<Set<PersonId>> {
  const changes = judged.flatMap(({ person, next }): [PersonId, CappedPushes][] => (next ? [[person.id, next]] : []));
  const statements = byTable<{ id: PersonId }>(appId, changes, (table, list, joined) => {
    const unchanged = sql`coalesce(${table.cappedPushes} ->> 'revision', 0) + 1 = person.value ->> '$[1].revision'`;
    const row = sql`SELECT rowid FROM ${table} WHERE ${joined}`;
    return sql`UPDATE ${table} SET ${bare(table.cappedPushes)} = person.value -> 1 FROM ${list}
      WHERE ${table}.rowid = (${row}) AND ${unchanged} RETURNING ${table.id}`;
  });
  return new Set((await selectAll(core, statements)).map(({ id }) => id));
}

/** Leaves out those who have been erased. */
async function readAgain(core: Core, appId: string, people: Person[]): Promise<Person[]> {
  const queries = byTable<{ id: PersonId; stored: string | null }>(
    appId,
    people.map(({ id }) => [id]),
    (table, list, joined) =>
      sql`SELECT ${table.id}, ${table.cappedPushes} AS stored FROM ${list} CROSS JOIN ${table} ON ${joined}`,
  );
  const found = new Map((await selectAll(core, queries)).map(({ id, stored }) => [id, stored]));
  return people
    .filter(({ id }) => found.has(id))
    .map((person) => ({ ...person, stored: JSON.parse(found.get(person.id) ?? "null") }));
}

/**
 * Counts the pushes that are about to leave toward their people's caps, and holds back those that do not fit. Of two senders
 * that race for one person, the second finds the row changed, and decides again.
 */
export async function applyCaps(core: Core, claim: Claim, sendables: Sendable[]): Promise<Sendable[]> {
  const { app, users: owners } = claim;
  const { caps } = app.settings;
  const capped = sendables.filter(
    ({ message }) => !message.bypassCaps && caps.some((cap) => covers(cap, message.category)),
  );
  if (capped.length === 0) return sendables;

  const rules = await rulesFor(caps, capped);
  let people = [...Map.groupBy(capped, ({ device }) => device.userId ?? device.id)].map(([id, own]): Person => {
    const row = typeof id === "string" ? owners.get(id) : own[0]?.device;
    return { id, stored: row?.cappedPushes ?? null, sendables: own };
  });
  const undecided = new Set(capped);
  const heldBack = new Set<Sendable>();
  await untilCommitted(async () => {
    const now = core.now();
    const leavesBy = lastDeparture(claim, caps, sendables.length, now);
    const judged = people.map((person) => judge(rules, person, now, leavesBy));
    const stored = await store(core, app.id, judged);
    const { decided = [], lost = [] } = Object.groupBy(judged, ({ person, next }) =>
      !next || stored.has(person.id) ? "decided" : "lost",
    );
    for (const { person, verdicts } of decided) {
      for (const sendable of person.sendables) undecided.delete(sendable);
      for (const [sendable, verdict] of verdicts) {
        enforce(sendable.delivery, verdict);
        heldBack.add(sendable);
      }
    }
    people = await readAgain(
      core,
      app.id,
      lost.map(({ person }) => person),
    );
    return people.length === 0 || null;
  });
  for (const { delivery } of undecided) enforce(delivery, skip("device_inactive"));
  return sendables.filter((sendable) => !heldBack.has(sendable) && !undecided.has(sendable));
}
