import { type DrizzleD1Database, drizzle } from "drizzle-orm/d1";
import { type Log, writeLog } from "./log.ts";
import type { TeamLocation } from "./messages.ts";
import { QUEUE_NAMES, type QueueMessage, type QueueName } from "./messages.ts";
import { type Keyring, openKeyring } from "./secrets.ts";
import { readSettings, type Settings } from "./settings.ts";

/** The bindings that both Workers have. Their variables are read by `readSettings`. */
export interface CoreEnv extends Record<`${Uppercase<QueueName>}_QUEUE`, Queue<QueueMessage>> {
  DB: D1Database;
  [further: `DB_${number}`]: D1Database | undefined;
  /** Where the control tables are, if not in `DB`. Tests set it, so that a query that crosses fails. */
  CONTROL_DB?: D1Database;
  INBOX_HUBS: DurableObjectNamespace;
}

/** Time, chance, the network, the log and the invocation's life. */
export interface Runtime {
  now(): number;
  sleep(ms: number): Promise<void>;
  random(): number;
  fetch(url: string, init: RequestInit): Promise<Response>;
  log: Log;
  /** Keeps the invocation alive until the work ends. */
  keepAlive(work: Promise<unknown>): void;
  /**
   * Lets the queue hand this consumer its next message, while the work goes on for `DETACHED_LIFETIME` at most. A failure
   * after this is not retried by the queue, and is left to the sweeper.
   */
  detach(): void;
}

/** How long Workers let an invocation go on after its handler has returned. */
export const DETACHED_LIFETIME = 30_000;

/** On whose behalf a handle writes. A visitor has shown neither a key nor a login. */
export type Actor = { type: "member" | "operator" | "key"; id: string } | { type: "system" | "visitor" };

/** What a layer needs of those above it. Each declares its own members, and `plugins.ts` supplies them. */
export interface Plugins {
  /** Queue messages name their team, and a row of work knows only its app. */
  teamsOfApps(core: Core, appIds: string[]): Promise<Map<string, number>>;
}

/** Everything that domain logic may touch, but for a database. */
export interface Services extends Runtime {
  queues: Record<QueueName, Queue<QueueMessage>>;
  /** They hold the inboxes' sockets. */
  inboxHubs: DurableObjectNamespace;
  settings: Settings;
  keyring: Keyring;
  plugins: Plugins;
  actor: Actor;
  /** Those that hold teams, by number. Reach them through `openTeam` and `openDatabase`. */
  databases: ReadonlyMap<number, D1Database>;
}

type Database = DrizzleD1Database & { $client: D1Database };

/** The handle on the control tables: members, teams and the directory. */
export interface Control extends Services {
  side: "control";
  db: Database;
}

/** The handle on teams' data in one database. `transact` points it to the next when it finds that its team has moved. */
export interface Core extends Services {
  side: "team";
  db: Database;
  database: number;
  /** The number of the team whose fence its writes check. Null for work across a database, which is safe to lose. */
  team: number | null;
  /** See `withoutFence`. */
  unfenced?: true;
}

/** It also holds the control tables, and whatever the directory does not name. */
export const FIRST_DATABASE = 1;

export const workerRuntime: Runtime = {
  now: () => Date.now(),
  sleep: (ms) => scheduler.wait(ms),
  random: () => Math.random(),
  fetch: (url, init) => fetch(url, init),
  log: writeLog,
  keepAlive: () => undefined,
  detach: () => undefined,
};

const databasesByEnv = new WeakMap<CoreEnv, Services["databases"]>();

function boundDatabases(env: CoreEnv): Services["databases"] {
  const known = databasesByEnv.get(env);
  if (known) return known;
  const databases = new Map<number, D1Database>();
  for (let next: D1Database | undefined = env.DB; next; next = env[`DB_${databases.size + 1}`]) {
    databases.set(databases.size + 1, next);
  }
  databasesByEnv.set(env, databases);
  return databases;
}

export function openControl(env: CoreEnv, runtime: Runtime, plugins: Plugins, actor: Actor): Control {
  const settings = readSettings(env);
  const queues = QUEUE_NAMES.map((name) => [name, env[`${name.toUpperCase() as Uppercase<QueueName>}_QUEUE`]]);
  return {
    ...runtime,
    queues: Object.fromEntries(queues),
    inboxHubs: env.INBOX_HUBS,
    settings,
    keyring: openKeyring(settings.masterKeys),
    plugins,
    actor,
    databases: boundDatabases(env),
    side: "control",
    db: drizzle(env.CONTROL_DB ?? env.DB),
  };
}

export function openDatabase(services: Services, database: number): Core {
  const d1 = services.databases.get(database);
  if (!d1) throw new Error(`Database ${database} is not bound. Deploy with --databases ${database} or more.`);
  return { ...services, side: "team", db: drizzle(d1), database, team: null };
}

export function openTeam(services: Services, { team, database }: TeamLocation): Core {
  return { ...openDatabase(services, database), team };
}
