-- Whichever statement takes a device from its user, the way to their deliveries on it is kept.
CREATE TRIGGER subscriptions_left AFTER UPDATE OF userId ON subscriptions
WHEN old.userId IS NOT NULL AND old.userId IS NOT new.userId
BEGIN
  INSERT INTO formerDevices (appId, userId, subscriptionId, leftAt, neededAt)
    SELECT appId, id, old.id, new.updatedAt, new.updatedAt FROM users WHERE appId = old.appId AND id = old.userId
    ON CONFLICT DO UPDATE SET leftAt = excluded.leftAt, neededAt = excluded.neededAt;
END;
--> statement-breakpoint
CREATE TRIGGER subscriptions_removed AFTER DELETE ON subscriptions WHEN old.userId IS NOT NULL
BEGIN
  INSERT INTO formerDevices (appId, userId, subscriptionId, leftAt, neededAt)
    SELECT appId, id, old.id, old.updatedAt, old.updatedAt FROM users WHERE appId = old.appId AND id = old.userId
    ON CONFLICT DO UPDATE SET leftAt = excluded.leftAt, neededAt = excluded.neededAt;
END;
--> statement-breakpoint
-- The logs that are there already. Every name is indexed, with or without a delivery.
INSERT OR IGNORE INTO namedRecipients (appId, recipient, notificationId)
  SELECT appId, 'user:' || value, notifications.id FROM notifications, json_each(source, '$.audience.userIds') WHERE kind = 'send'
  UNION ALL SELECT appId, 'user:' || value, notifications.id FROM notifications, json_each(source, '$.audience.exceptUserIds') WHERE kind = 'send'
  UNION ALL SELECT appId, 'endpoint:' || value, notifications.id FROM notifications, json_each(source, '$.audience.endpoints') WHERE kind = 'send'
  UNION ALL SELECT appId, 'user:' || (value ->> 'userId'), notifications.id FROM notifications, json_each(source, '$.sends')
    WHERE kind = 'bulk' AND value ->> 'userId' <> '';
--> statement-breakpoint
-- Only the newest batches are searched, so that the statement ends within D1's 30 seconds.
INSERT OR IGNORE INTO formerDevices (appId, userId, subscriptionId, leftAt, neededAt)
  SELECT batch.appId, delivery.value ->> 1, delivery.value ->> 0, max(batch.createdAt), max(batch.createdAt)
  FROM (SELECT appId, createdAt, deliveries FROM batches ORDER BY id DESC LIMIT 10000) AS batch
  CROSS JOIN json_each(batch.deliveries, '$.rows') AS delivery
  WHERE delivery.value ->> 1 IS NOT NULL
    AND delivery.value ->> 1 IS NOT (SELECT userId FROM subscriptions WHERE id = delivery.value ->> 0)
  GROUP BY 1, 2, 3;
