import { KEYS, TOKEN } from "./devices.ts";
import { figure } from "./figures.ts";
import type { MeteredStack } from "./metered-stack.ts";
import { progress } from "./progress.ts";

const ROWS_PER_STATEMENT = 20_000;

/** Runs an `INSERT … SELECT … FROM serial`, in which `n` counts from 0 to below `rows` and `?1` is the app's id. */
export async function seed(
  stack: MeteredStack,
  what: string,
  rows: number,
  insert: string,
  ...parameters: (string | number)[]
): Promise<void> {
  const db = await stack.db();
  for (let from = 0; from < rows; from += ROWS_PER_STATEMENT) {
    progress(`storing ${figure(from)} of ${figure(rows)} ${what}`);
    const last = Math.min(rows, from + ROWS_PER_STATEMENT) - 1;
    await db
      .prepare(
        `WITH RECURSIVE serial(n) AS (SELECT ${from} UNION ALL SELECT n + 1 FROM serial WHERE n < ${last}) ${insert}`,
      )
      .bind(stack.appId, ...parameters)
      .run();
  }
}

/** Device `n` is `subscriptionOf(sink.url, n)`. `userId` is SQL, in terms of `n`. */
export function seedSubscribers(stack: MeteredStack, devices: number, userId = "NULL"): Promise<void> {
  return seed(
    stack,
    "subscribers",
    devices,
    `, keys AS MATERIALIZED (SELECT key AS position, value ->> 'p256dh' AS p256dh, value ->> 'auth' AS auth FROM json_each(?4))
     INSERT INTO subscriptions (appId, channel, service, endpoint, p256dh, auth, vapidKeyId, userId, timezone, locale, createdAt, updatedAt)
     SELECT ?1, 'webpush', 'other', ?2 || '/' || n || '/' || ?3, p256dh, auth, (SELECT vapidKeyId FROM apps WHERE id = ?1),
       ${userId}, 'UTC', 'en', ?5, ?5
     FROM serial JOIN keys ON position = n % ${KEYS.length} ORDER BY n`,
    stack.sink.url,
    TOKEN,
    JSON.stringify(KEYS),
    Date.now(),
  );
}

export async function databaseBytes(stack: MeteredStack): Promise<number> {
  return (await (await stack.db()).prepare("SELECT 1").run()).meta.size_after;
}
