import type { InboxPage } from "@shirase/contract/inbox";
import type { Part } from "../rig/bench.ts";
import { atMost, figure, noted } from "../rig/figures.ts";
import type { MeteredStack } from "../rig/metered-stack.ts";
import { alternate, median, medianRatio, timed } from "../rig/samples.ts";
import { seed } from "../rig/seed.ts";
import { CONTENT } from "../rig/send.ts";

const ROUNDS = 201;
const FEW = 10;
/** The heavy user has one of each notification's entries, so theirs lie scattered through the table. */
const ENTRIES_EACH = 100;

async function seedInboxes(stack: MeteredStack, notifications: number): Promise<void> {
  const others = notifications;
  const userId = `iif(n = 0, 'heavy', iif(n = 1, 'light', 'user-' || n))`;
  await seed(
    stack,
    "users",
    others + 2,
    `INSERT INTO users (appId, id, createdAt) SELECT ?1, ${userId}, 0 FROM serial`,
  );
  await seed(
    stack,
    "texts",
    notifications,
    `INSERT INTO inboxContents (id, appId, notificationId, resources, createdAt, content)
     SELECT format('ntf_%022d', n), ?1, format('ntf_%022d', n), '[]', ?2, ?3 FROM serial`,
    Date.now(),
    JSON.stringify(CONTENT),
  );
  const owner = `CASE WHEN n % ${ENTRIES_EACH} = 0 THEN 'heavy' WHEN n % ${ENTRIES_EACH} = 1 AND n < ${FEW * ENTRIES_EACH} THEN 'light'
    ELSE 'user-' || (2 + n % ${others}) END`;
  await seed(
    stack,
    "inbox entries",
    notifications * ENTRIES_EACH,
    `INSERT INTO inboxEntries (appId, userId, contentId, createdAt)
     SELECT ?1, ${owner}, format('ntf_%022d', n / ${ENTRIES_EACH}), ?2 FROM serial`,
    Date.now(),
  );
}

export const inbox: Part = async (bench) => {
  const stack = await bench.stack();
  const many = Math.max(ENTRIES_EACH, bench.scaled(10_000));
  await seedInboxes(stack, many);

  const read = (userId: string, entries: number) => (): Promise<number> =>
    timed(async () => {
      const { data, unread, nextCursor } = await stack.call<InboxPage>("GET", `/users/${userId}/inbox`);
      if (unread !== entries || data.length < FEW || (nextCursor === null) !== (data.length === entries)) {
        throw new Error(`${userId} has ${entries} entries, but got ${data.length} and an unread count of ${unread}.`);
      }
    });
  const times = await alternate(ROUNDS, { light: read("light", FEW), heavy: read("heavy", many) });
  const [, usage] = await stack.metering(read("heavy", many));
  return [
    noted(`A page and the unread count, for a user with ${FEW} entries`, median(times.light), " ms"),
    noted(`For a user with ${figure(many)}, in an app with ${figure(many * ENTRIES_EACH)}`, median(times.heavy), " ms"),
    atMost(2, "Inbox time, the fuller against the emptier", medianRatio(times.heavy, times.light), "×"),
    noted("D1 rows read for the fuller", usage.rowsRead),
  ];
};
