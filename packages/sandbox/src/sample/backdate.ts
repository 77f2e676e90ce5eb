import type { D1Database } from "@cloudflare/workers-types/index.ts";
import type { PushService } from "@shirase/contract/subscriptions";

// The API can neither send in the past nor take a local device for Safari, so these go to the database.

/** Adds what a notification has sent to its campaign and category on one day, and takes it off another. */
const MOVE_RESULTS = `INSERT INTO dailyResults (appId, dimension, day, key, sent, clicked, conversions, value)
  SELECT appId, dimension.value, iif(sign.value > 0, ?2, ?3), message ->> dimension.value, sign.value * sent, 0, 0, '{}'
  FROM notifications, json_each('["campaign", "category"]') AS dimension, json_each('[1, -1]') AS sign
  WHERE notifications.id = ?1 AND message ->> dimension.value IS NOT NULL
  ON CONFLICT DO UPDATE SET sent = sent + excluded.sent`;

/** An id begins with its time, and the history is filtered by that. Each column here holds one, or begins with it. */
const ID_HOLDERS = [
  ["inboxEntries", "contentId", "contentId IN (SELECT id FROM inboxContents WHERE notificationId = ?1)"],
  ["inboxContents", "id", "notificationId = ?1"],
  ["inboxContents", "notificationId", "notificationId = ?1"],
  ["reactions", "notificationId", "notificationId = ?1"],
  ["batches", "notificationId", "notificationId = ?1"],
  ["notifications", "id", "id = ?1"],
];
const ID_TIME = /(?<=_)\w{9}/;

export interface Backdater {
  /** Moves a finished notification, and all that was counted since the last call, to an earlier time. */
  moveBack(notificationId: string, at: number): Promise<void>;
}

export async function startBackdating(db: D1Database, appId: string): Promise<Backdater> {
  const today = new Date().toISOString().slice(0, 10);
  const own = "SELECT metric, reason, count FROM dailyCounts WHERE appId = ?1 AND day >= ?2";
  const before = JSON.stringify((await db.prepare(own).bind(appId, today).all()).results);
  const counted =
    "SELECT value ->> 'metric' AS metric, value ->> 'reason' AS reason, value ->> 'count' AS count FROM json_each(?3)";
  const add = (day: string, rows: string): string =>
    `INSERT INTO dailyCounts (appId, metric, day, reason, count) SELECT ?1, metric, ${day}, reason, count FROM (${rows})
     WHERE true ON CONFLICT DO UPDATE SET count = count + excluded.count`;

  return {
    async moveBack(notificationId, at) {
      const day = new Date(at).toISOString().slice(0, 10);
      const contents = "SELECT id FROM inboxContents WHERE appId = ?3 AND notificationId = ?1";
      await db.batch([
        db.prepare(MOVE_RESULTS).bind(notificationId, day, today),
        db.prepare("DELETE FROM dailyResults WHERE appId = ?1 AND sent = 0 AND dimension <> 'app'").bind(appId),
        db
          .prepare(add("?4", `${own} UNION ALL SELECT metric, reason, -count FROM (${counted})`))
          .bind(appId, today, before, day),
        db.prepare("DELETE FROM dailyCounts WHERE appId = ?1 AND (day >= ?2 OR count = 0)").bind(appId, today),
        db.prepare(add("?2", counted)).bind(appId, today, before),
        db
          .prepare(
            "UPDATE notifications SET finishedAt = ?2 + finishedAt - createdAt, createdAt = ?2, startAt = ?2, firedAt = ?2 WHERE id = ?1",
          )
          .bind(notificationId, at),
        db.prepare("UPDATE batches SET createdAt = ?2 WHERE notificationId = ?1").bind(notificationId, at),
        db
          .prepare(`UPDATE inboxEntries SET createdAt = ?2 WHERE contentId IN (${contents})`)
          .bind(notificationId, at, appId),
        ...ID_HOLDERS.map(([table, column, own]) =>
          db
            .prepare(`UPDATE ${table} SET ${column} = replace(${column}, ?1, ?2) WHERE ${own}`)
            .bind(notificationId, notificationId.replace(ID_TIME, Math.floor(at).toString(36).padStart(9, "0"))),
        ),
      ]);
    },
  };
}

export async function labelBrowsers(
  db: D1Database,
  appId: string,
  devices: { endpoint: string; service: PushService }[],
): Promise<void> {
  const labels = JSON.stringify(devices.map(({ endpoint, service }) => [endpoint, service]));
  await db.batch([
    db
      .prepare(
        "UPDATE subscriptions SET service = label.value ->> 1 FROM json_each(?2) AS label WHERE appId = ?1 AND endpoint = label.value ->> 0",
      )
      .bind(appId, labels),
    db.prepare("DELETE FROM audienceCounts WHERE appId = ?1").bind(appId),
    db
      .prepare(
        `INSERT INTO audienceCounts (appId, vapidKeyId, service, active)
         SELECT appId, coalesce(vapidKeyId, ''), service, count(*) FROM subscriptions
         WHERE appId = ?1 AND inactiveReason IS NULL GROUP BY 2, 3`,
      )
      .bind(appId),
  ]);
}
