import { type SQL, sql } from "drizzle-orm";
import { apps } from "../../apps/schema.ts";
import { onCommit, type Statement } from "../../platform/commit.ts";
import type { Core } from "../../platform/core.ts";
import { describeError } from "../../platform/log.ts";
import { HUB_URL, HUBS_PER_APP, hubNumberOf, openHub, type Signal, tagOf } from "./hubs.ts";

declare module "../../platform/core.ts" {
  interface Plugins {
    inboxesChanged: typeof inboxesChanged;
  }
}

/** Higher, and a hub that hangs holds up each page of a send for longer. */
const PATIENCE = 2000;

type Users = string[] | "everyone";

async function byHub(appId: string, users: Users): Promise<[number, Signal["tags"]][]> {
  if (users === "everyone") return Array.from({ length: HUBS_PER_APP }, (_, number) => [number, undefined]);
  const tags = await Promise.all([...new Set(users)].map((userId) => tagOf(appId, userId)));
  return [...Map.groupBy(tags, hubNumberOf)];
}

/** Never throws: the change is committed, and a page that misses its signal finds it at its next poll. */
async function tellHubs(core: Core, appId: string, type: Signal["type"], users: Users): Promise<void> {
  const calls = (await byHub(appId, users)).map(async ([number, tags]) => {
    try {
      const body = JSON.stringify({ type, tags } satisfies Signal);
      await openHub(core, appId, number).fetch(HUB_URL, {
        method: "POST",
        body,
        signal: AbortSignal.timeout(PATIENCE),
      });
    } catch (error) {
      core.log("warn", "inbox.signal_failed", { appId, error: describeError(error) });
    }
  });
  await Promise.all(calls);
}

/**
 * Whether anyone listens is asked inside the transaction. Asked before it, the answer could miss a first listener who
 * has connected and read the inbox meanwhile.
 */
function signalling(appId: string, type: Signal["type"], users: Users, condition: SQL = sql`true`): Statement {
  const listened = sql<{ until: number }>`SELECT ${apps.listenedUntil} AS until FROM ${apps}
    WHERE ${apps.id} = ${appId} AND ${condition}`;
  return onCommit(listened, async (core, [row]) => {
    if (row && row.until > core.now()) await tellHubs(core, appId, type, users);
  });
}

/** Put it in the transaction that changes these users' entries. Their sockets are told once that has committed. */
export function inboxesChanged(appId: string, users: Users): Statement {
  return signalling(appId, "changed", users);
}

/** The same, but only if the statement just before it changed a row. */
export function inboxesChangedIfWritten(appId: string, users: Users): Statement {
  return signalling(appId, "changed", users, sql`changes() > 0`);
}

export function endSockets(appId: string, users: Users): Statement {
  return signalling(appId, "ended", users);
}
