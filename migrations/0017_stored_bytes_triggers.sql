-- Keeps storedBytes, and fills it from the rows that are there. A row's weight is about what it takes on disk with its
-- indexes. Each table states it alike in its triggers and in its sum, so that deleting every row leaves nothing.
CREATE TRIGGER users_weigh_inserted AFTER INSERT ON users
BEGIN
  INSERT INTO storedBytes (appId, pool, bytes) SELECT new.appId, 'data', weight
    FROM (SELECT 160 + 2 * length(CAST(new.id AS BLOB)) + max(length(CAST(new.preferences AS BLOB)), 128)
      + 3 * length(CAST(new.tags AS BLOB)) + json_array_length(new.tags) * (90 + 2 * length(CAST(new.id AS BLOB))) AS weight)
    WHERE weight > 0
    ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
END;
--> statement-breakpoint
CREATE TRIGGER users_weigh_updated AFTER UPDATE OF tags, preferences ON users
WHEN old.tags IS NOT new.tags OR old.preferences IS NOT new.preferences
BEGIN
  INSERT INTO storedBytes (appId, pool, bytes) SELECT old.appId, 'data', -weight
    FROM (SELECT 160 + 2 * length(CAST(old.id AS BLOB)) + max(length(CAST(old.preferences AS BLOB)), 128)
      + 3 * length(CAST(old.tags AS BLOB)) + json_array_length(old.tags) * (90 + 2 * length(CAST(old.id AS BLOB))) AS weight)
    WHERE weight > 0
    ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
  INSERT INTO storedBytes (appId, pool, bytes) SELECT new.appId, 'data', weight
    FROM (SELECT 160 + 2 * length(CAST(new.id AS BLOB)) + max(length(CAST(new.preferences AS BLOB)), 128)
      + 3 * length(CAST(new.tags AS BLOB)) + json_array_length(new.tags) * (90 + 2 * length(CAST(new.id AS BLOB))) AS weight)
    WHERE weight > 0
    ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
END;
--> statement-breakpoint
CREATE TRIGGER users_weigh_deleted AFTER DELETE ON users
BEGIN
  INSERT INTO storedBytes (appId, pool, bytes) SELECT old.appId, 'data', -weight
    FROM (SELECT 160 + 2 * length(CAST(old.id AS BLOB)) + max(length(CAST(old.preferences AS BLOB)), 128)
      + 3 * length(CAST(old.tags AS BLOB)) + json_array_length(old.tags) * (90 + 2 * length(CAST(old.id AS BLOB))) AS weight)
    WHERE weight > 0
    ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
END;
--> statement-breakpoint
INSERT INTO storedBytes (appId, pool, bytes) SELECT appId, pool, sum(weight)
  FROM (SELECT appId, 'data' AS pool, 160 + 2 * length(CAST(id AS BLOB)) + max(length(CAST(preferences AS BLOB)), 128)
      + 3 * length(CAST(tags AS BLOB)) + json_array_length(tags) * (90 + 2 * length(CAST(id AS BLOB))) AS weight
    FROM users)
  WHERE weight > 0 GROUP BY appId, pool
  ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
--> statement-breakpoint
CREATE TRIGGER subscriptions_weigh_inserted AFTER INSERT ON subscriptions
BEGIN
  INSERT INTO storedBytes (appId, pool, bytes) SELECT new.appId, iif(new.selfRegistered, 'visitors', 'data'), weight
    FROM (SELECT 400 + 2 * length(CAST(new.endpoint AS BLOB)) + iif(length(CAST(new.endpoint AS BLOB)) > 900, 4096, 0)
      + 2 * coalesce(length(CAST(new.userId AS BLOB)), 0) + 2 * coalesce(length(CAST(new.deviceId AS BLOB)), 0)
      + length(CAST(new.tags AS BLOB)) + max(length(CAST(new.preferences AS BLOB)), 128)
      + 3 * length(CAST(new.topics AS BLOB)) + 110 * json_array_length(new.topics) AS weight)
    WHERE weight > 0 AND (new.selfRegistered IS NOT 1 OR new.inactiveReason IS NOT NULL)
    ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
END;
--> statement-breakpoint
CREATE TRIGGER subscriptions_weigh_updated AFTER UPDATE OF endpoint, userId, deviceId, tags, topics, preferences, selfRegistered, inactiveReason ON subscriptions
WHEN old.endpoint IS NOT new.endpoint OR old.userId IS NOT new.userId
  OR old.deviceId IS NOT new.deviceId OR old.tags IS NOT new.tags
  OR old.topics IS NOT new.topics OR old.preferences IS NOT new.preferences
  OR old.selfRegistered IS NOT new.selfRegistered OR (old.inactiveReason IS NULL) <> (new.inactiveReason IS NULL)
BEGIN
  INSERT INTO storedBytes (appId, pool, bytes) SELECT old.appId, iif(old.selfRegistered, 'visitors', 'data'), -weight
    FROM (SELECT 400 + 2 * length(CAST(old.endpoint AS BLOB)) + iif(length(CAST(old.endpoint AS BLOB)) > 900, 4096, 0)
      + 2 * coalesce(length(CAST(old.userId AS BLOB)), 0) + 2 * coalesce(length(CAST(old.deviceId AS BLOB)), 0)
      + length(CAST(old.tags AS BLOB)) + max(length(CAST(old.preferences AS BLOB)), 128)
      + 3 * length(CAST(old.topics AS BLOB)) + 110 * json_array_length(old.topics) AS weight)
    WHERE weight > 0 AND (old.selfRegistered IS NOT 1 OR old.inactiveReason IS NOT NULL)
    ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
  INSERT INTO storedBytes (appId, pool, bytes) SELECT new.appId, iif(new.selfRegistered, 'visitors', 'data'), weight
    FROM (SELECT 400 + 2 * length(CAST(new.endpoint AS BLOB)) + iif(length(CAST(new.endpoint AS BLOB)) > 900, 4096, 0)
      + 2 * coalesce(length(CAST(new.userId AS BLOB)), 0) + 2 * coalesce(length(CAST(new.deviceId AS BLOB)), 0)
      + length(CAST(new.tags AS BLOB)) + max(length(CAST(new.preferences AS BLOB)), 128)
      + 3 * length(CAST(new.topics AS BLOB)) + 110 * json_array_length(new.topics) AS weight)
    WHERE weight > 0 AND (new.selfRegistered IS NOT 1 OR new.inactiveReason IS NOT NULL)
    ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
END;
--> statement-breakpoint
CREATE TRIGGER subscriptions_weigh_deleted AFTER DELETE ON subscriptions
BEGIN
  INSERT INTO storedBytes (appId, pool, bytes) SELECT old.appId, iif(old.selfRegistered, 'visitors', 'data'), -weight
    FROM (SELECT 400 + 2 * length(CAST(old.endpoint AS BLOB)) + iif(length(CAST(old.endpoint AS BLOB)) > 900, 4096, 0)
      + 2 * coalesce(length(CAST(old.userId AS BLOB)), 0) + 2 * coalesce(length(CAST(old.deviceId AS BLOB)), 0)
      + length(CAST(old.tags AS BLOB)) + max(length(CAST(old.preferences AS BLOB)), 128)
      + 3 * length(CAST(old.topics AS BLOB)) + 110 * json_array_length(old.topics) AS weight)
    WHERE weight > 0 AND (old.selfRegistered IS NOT 1 OR old.inactiveReason IS NOT NULL)
    ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
END;
--> statement-breakpoint
INSERT INTO storedBytes (appId, pool, bytes) SELECT appId, pool, sum(weight)
  FROM (SELECT appId, iif(selfRegistered, 'visitors', 'data') AS pool, 400 + 2 * length(CAST(endpoint AS BLOB)) + iif(length(CAST(endpoint AS BLOB)) > 900, 4096, 0)
      + 2 * coalesce(length(CAST(userId AS BLOB)), 0) + 2 * coalesce(length(CAST(deviceId AS BLOB)), 0)
      + length(CAST(tags AS BLOB)) + max(length(CAST(preferences AS BLOB)), 128)
      + 3 * length(CAST(topics AS BLOB)) + 110 * json_array_length(topics) AS weight
    FROM subscriptions WHERE (selfRegistered IS NOT 1 OR inactiveReason IS NOT NULL))
  WHERE weight > 0 GROUP BY appId, pool
  ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
--> statement-breakpoint
CREATE TRIGGER subscriptionLabels_weigh_inserted AFTER INSERT ON subscriptionLabels
BEGIN
  INSERT INTO storedBytes (appId, pool, bytes) SELECT new.appId, 'data', weight
    FROM (SELECT 110 + 2 * length(CAST(new.label AS BLOB)) AS weight)
    WHERE weight > 0 AND new.label GLOB 'tag:*'
    ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
END;
--> statement-breakpoint
CREATE TRIGGER subscriptionLabels_weigh_deleted AFTER DELETE ON subscriptionLabels
BEGIN
  INSERT INTO storedBytes (appId, pool, bytes) SELECT old.appId, 'data', -weight
    FROM (SELECT 110 + 2 * length(CAST(old.label AS BLOB)) AS weight)
    WHERE weight > 0 AND old.label GLOB 'tag:*'
    ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
END;
--> statement-breakpoint
INSERT INTO storedBytes (appId, pool, bytes) SELECT appId, pool, sum(weight)
  FROM (SELECT appId, 'data' AS pool, 110 + 2 * length(CAST(label AS BLOB)) AS weight
    FROM subscriptionLabels WHERE label GLOB 'tag:*')
  WHERE weight > 0 GROUP BY appId, pool
  ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
--> statement-breakpoint
CREATE TRIGGER reminders_weigh_inserted AFTER INSERT ON reminders
BEGIN
  INSERT INTO storedBytes (appId, pool, bytes) SELECT new.appId, 'data', weight
    FROM (SELECT 300 + 2 * length(CAST(new.userId AS BLOB)) + 2 * length(CAST(new.label AS BLOB)) + length(CAST(new.script AS BLOB)) AS weight)
    WHERE weight > 0
    ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
END;
--> statement-breakpoint
CREATE TRIGGER reminders_weigh_updated AFTER UPDATE OF script ON reminders
WHEN old.script IS NOT new.script
BEGIN
  INSERT INTO storedBytes (appId, pool, bytes) SELECT old.appId, 'data', -weight
    FROM (SELECT 300 + 2 * length(CAST(old.userId AS BLOB)) + 2 * length(CAST(old.label AS BLOB)) + length(CAST(old.script AS BLOB)) AS weight)
    WHERE weight > 0
    ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
  INSERT INTO storedBytes (appId, pool, bytes) SELECT new.appId, 'data', weight
    FROM (SELECT 300 + 2 * length(CAST(new.userId AS BLOB)) + 2 * length(CAST(new.label AS BLOB)) + length(CAST(new.script AS BLOB)) AS weight)
    WHERE weight > 0
    ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
END;
--> statement-breakpoint
CREATE TRIGGER reminders_weigh_deleted AFTER DELETE ON reminders
BEGIN
  INSERT INTO storedBytes (appId, pool, bytes) SELECT old.appId, 'data', -weight
    FROM (SELECT 300 + 2 * length(CAST(old.userId AS BLOB)) + 2 * length(CAST(old.label AS BLOB)) + length(CAST(old.script AS BLOB)) AS weight)
    WHERE weight > 0
    ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
END;
--> statement-breakpoint
INSERT INTO storedBytes (appId, pool, bytes) SELECT appId, pool, sum(weight)
  FROM (SELECT appId, 'data' AS pool, 300 + 2 * length(CAST(userId AS BLOB)) + 2 * length(CAST(label AS BLOB)) + length(CAST(script AS BLOB)) AS weight
    FROM reminders)
  WHERE weight > 0 GROUP BY appId, pool
  ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
--> statement-breakpoint
CREATE TRIGGER reminderGroups_weigh_inserted AFTER INSERT ON reminderGroups
BEGIN
  INSERT INTO storedBytes (appId, pool, bytes) SELECT new.appId, 'data', weight
    FROM (SELECT 350 AS weight)
    WHERE weight > 0
    ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
END;
--> statement-breakpoint
CREATE TRIGGER reminderGroups_weigh_deleted AFTER DELETE ON reminderGroups
BEGIN
  INSERT INTO storedBytes (appId, pool, bytes) SELECT old.appId, 'data', -weight
    FROM (SELECT 350 AS weight)
    WHERE weight > 0
    ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
END;
--> statement-breakpoint
INSERT INTO storedBytes (appId, pool, bytes) SELECT appId, pool, sum(weight)
  FROM (SELECT appId, 'data' AS pool, 350 AS weight
    FROM reminderGroups)
  WHERE weight > 0 GROUP BY appId, pool
  ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
--> statement-breakpoint
CREATE TRIGGER schedules_weigh_inserted AFTER INSERT ON schedules
BEGIN
  INSERT INTO storedBytes (appId, pool, bytes) SELECT new.appId, 'data', weight
    FROM (SELECT 300 + length(CAST(new.script AS BLOB)) + length(CAST(new.audience AS BLOB)) AS weight)
    WHERE weight > 0
    ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
END;
--> statement-breakpoint
CREATE TRIGGER schedules_weigh_updated AFTER UPDATE OF script, audience ON schedules
WHEN old.script IS NOT new.script OR old.audience IS NOT new.audience
BEGIN
  INSERT INTO storedBytes (appId, pool, bytes) SELECT old.appId, 'data', -weight
    FROM (SELECT 300 + length(CAST(old.script AS BLOB)) + length(CAST(old.audience AS BLOB)) AS weight)
    WHERE weight > 0
    ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
  INSERT INTO storedBytes (appId, pool, bytes) SELECT new.appId, 'data', weight
    FROM (SELECT 300 + length(CAST(new.script AS BLOB)) + length(CAST(new.audience AS BLOB)) AS weight)
    WHERE weight > 0
    ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
END;
--> statement-breakpoint
CREATE TRIGGER schedules_weigh_deleted AFTER DELETE ON schedules
BEGIN
  INSERT INTO storedBytes (appId, pool, bytes) SELECT old.appId, 'data', -weight
    FROM (SELECT 300 + length(CAST(old.script AS BLOB)) + length(CAST(old.audience AS BLOB)) AS weight)
    WHERE weight > 0
    ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
END;
--> statement-breakpoint
INSERT INTO storedBytes (appId, pool, bytes) SELECT appId, pool, sum(weight)
  FROM (SELECT appId, 'data' AS pool, 300 + length(CAST(script AS BLOB)) + length(CAST(audience AS BLOB)) AS weight
    FROM schedules)
  WHERE weight > 0 GROUP BY appId, pool
  ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
--> statement-breakpoint
CREATE TRIGGER resourceRules_weigh_inserted AFTER INSERT ON resourceRules
BEGIN
  INSERT INTO storedBytes (appId, pool, bytes) SELECT new.appId, 'data', weight
    FROM (SELECT 130 + 2 * length(CAST(new.resource AS BLOB)) + 3 * length(CAST(new.userId AS BLOB)) AS weight)
    WHERE weight > 0
    ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
END;
--> statement-breakpoint
CREATE TRIGGER resourceRules_weigh_updated AFTER UPDATE OF userId ON resourceRules
WHEN old.userId IS NOT new.userId
BEGIN
  INSERT INTO storedBytes (appId, pool, bytes) SELECT old.appId, 'data', -weight
    FROM (SELECT 130 + 2 * length(CAST(old.resource AS BLOB)) + 3 * length(CAST(old.userId AS BLOB)) AS weight)
    WHERE weight > 0
    ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
  INSERT INTO storedBytes (appId, pool, bytes) SELECT new.appId, 'data', weight
    FROM (SELECT 130 + 2 * length(CAST(new.resource AS BLOB)) + 3 * length(CAST(new.userId AS BLOB)) AS weight)
    WHERE weight > 0
    ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
END;
--> statement-breakpoint
CREATE TRIGGER resourceRules_weigh_deleted AFTER DELETE ON resourceRules
BEGIN
  INSERT INTO storedBytes (appId, pool, bytes) SELECT old.appId, 'data', -weight
    FROM (SELECT 130 + 2 * length(CAST(old.resource AS BLOB)) + 3 * length(CAST(old.userId AS BLOB)) AS weight)
    WHERE weight > 0
    ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
END;
--> statement-breakpoint
INSERT INTO storedBytes (appId, pool, bytes) SELECT appId, pool, sum(weight)
  FROM (SELECT appId, 'data' AS pool, 130 + 2 * length(CAST(resource AS BLOB)) + 3 * length(CAST(userId AS BLOB)) AS weight
    FROM resourceRules)
  WHERE weight > 0 GROUP BY appId, pool
  ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
--> statement-breakpoint
CREATE TRIGGER resourceResolutions_weigh_inserted AFTER INSERT ON resourceResolutions
BEGIN
  INSERT INTO storedBytes (appId, pool, bytes) SELECT new.appId, 'data', weight
    FROM (SELECT 110 + 2 * length(CAST(new.resource AS BLOB)) AS weight)
    WHERE weight > 0
    ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
END;
--> statement-breakpoint
CREATE TRIGGER resourceResolutions_weigh_deleted AFTER DELETE ON resourceResolutions
BEGIN
  INSERT INTO storedBytes (appId, pool, bytes) SELECT old.appId, 'data', -weight
    FROM (SELECT 110 + 2 * length(CAST(old.resource AS BLOB)) AS weight)
    WHERE weight > 0
    ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
END;
--> statement-breakpoint
INSERT INTO storedBytes (appId, pool, bytes) SELECT appId, pool, sum(weight)
  FROM (SELECT appId, 'data' AS pool, 110 + 2 * length(CAST(resource AS BLOB)) AS weight
    FROM resourceResolutions)
  WHERE weight > 0 GROUP BY appId, pool
  ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
--> statement-breakpoint
CREATE TRIGGER erasedHashes_weigh_inserted AFTER INSERT ON erasedHashes
BEGIN
  INSERT INTO storedBytes (appId, pool, bytes) SELECT new.appId, 'data', weight
    FROM (SELECT 130 AS weight)
    WHERE weight > 0
    ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
END;
--> statement-breakpoint
CREATE TRIGGER erasedHashes_weigh_deleted AFTER DELETE ON erasedHashes
BEGIN
  INSERT INTO storedBytes (appId, pool, bytes) SELECT old.appId, 'data', -weight
    FROM (SELECT 130 AS weight)
    WHERE weight > 0
    ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
END;
--> statement-breakpoint
INSERT INTO storedBytes (appId, pool, bytes) SELECT appId, pool, sum(weight)
  FROM (SELECT appId, 'data' AS pool, 130 AS weight
    FROM erasedHashes)
  WHERE weight > 0 GROUP BY appId, pool
  ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
--> statement-breakpoint
CREATE TRIGGER inboxContents_weigh_inserted AFTER INSERT ON inboxContents
BEGIN
  INSERT INTO storedBytes (appId, pool, bytes) SELECT new.appId, 'data', weight
    FROM (SELECT length(CAST(new.content AS BLOB)) - 8192 AS weight)
    WHERE weight > 0 AND length(CAST(new.content AS BLOB)) > 8192
    ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
END;
--> statement-breakpoint
CREATE TRIGGER inboxContents_weigh_updated AFTER UPDATE OF content ON inboxContents
WHEN old.content IS NOT new.content
BEGIN
  INSERT INTO storedBytes (appId, pool, bytes) SELECT old.appId, 'data', -weight
    FROM (SELECT length(CAST(old.content AS BLOB)) - 8192 AS weight)
    WHERE weight > 0 AND length(CAST(old.content AS BLOB)) > 8192
    ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
  INSERT INTO storedBytes (appId, pool, bytes) SELECT new.appId, 'data', weight
    FROM (SELECT length(CAST(new.content AS BLOB)) - 8192 AS weight)
    WHERE weight > 0 AND length(CAST(new.content AS BLOB)) > 8192
    ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
END;
--> statement-breakpoint
CREATE TRIGGER inboxContents_weigh_deleted AFTER DELETE ON inboxContents
BEGIN
  INSERT INTO storedBytes (appId, pool, bytes) SELECT old.appId, 'data', -weight
    FROM (SELECT length(CAST(old.content AS BLOB)) - 8192 AS weight)
    WHERE weight > 0 AND length(CAST(old.content AS BLOB)) > 8192
    ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
END;
--> statement-breakpoint
INSERT INTO storedBytes (appId, pool, bytes) SELECT appId, pool, sum(weight)
  FROM (SELECT appId, 'data' AS pool, length(CAST(content AS BLOB)) - 8192 AS weight
    FROM inboxContents WHERE length(CAST(content AS BLOB)) > 8192)
  WHERE weight > 0 GROUP BY appId, pool
  ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
--> statement-breakpoint
CREATE TRIGGER webhookMessages_weigh_inserted AFTER INSERT ON webhookMessages
BEGIN
  INSERT INTO storedBytes (appId, pool, bytes) SELECT new.appId, 'webhooks', weight
    FROM (SELECT 500 + length(CAST(new.data AS BLOB)) + length(CAST(new.attempts AS BLOB)) AS weight)
    WHERE weight > 0 AND new.dueAt IS NULL
    ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
END;
--> statement-breakpoint
CREATE TRIGGER webhookMessages_weigh_updated AFTER UPDATE OF dueAt, attempts, data ON webhookMessages
WHEN (old.dueAt IS NULL) <> (new.dueAt IS NULL) OR old.attempts IS NOT new.attempts
  OR old.data IS NOT new.data
BEGIN
  INSERT INTO storedBytes (appId, pool, bytes) SELECT old.appId, 'webhooks', -weight
    FROM (SELECT 500 + length(CAST(old.data AS BLOB)) + length(CAST(old.attempts AS BLOB)) AS weight)
    WHERE weight > 0 AND old.dueAt IS NULL
    ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
  INSERT INTO storedBytes (appId, pool, bytes) SELECT new.appId, 'webhooks', weight
    FROM (SELECT 500 + length(CAST(new.data AS BLOB)) + length(CAST(new.attempts AS BLOB)) AS weight)
    WHERE weight > 0 AND new.dueAt IS NULL
    ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
END;
--> statement-breakpoint
CREATE TRIGGER webhookMessages_weigh_deleted AFTER DELETE ON webhookMessages
BEGIN
  INSERT INTO storedBytes (appId, pool, bytes) SELECT old.appId, 'webhooks', -weight
    FROM (SELECT 500 + length(CAST(old.data AS BLOB)) + length(CAST(old.attempts AS BLOB)) AS weight)
    WHERE weight > 0 AND old.dueAt IS NULL
    ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
END;
--> statement-breakpoint
INSERT INTO storedBytes (appId, pool, bytes) SELECT appId, pool, sum(weight)
  FROM (SELECT appId, 'webhooks' AS pool, 500 + length(CAST(data AS BLOB)) + length(CAST(attempts AS BLOB)) AS weight
    FROM webhookMessages WHERE dueAt IS NULL)
  WHERE weight > 0 GROUP BY appId, pool
  ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
--> statement-breakpoint
CREATE TRIGGER notifications_weigh_inserted AFTER INSERT ON notifications
BEGIN
  INSERT INTO storedBytes (appId, pool, bytes) SELECT new.appId, iif(new.firedAt IS NULL AND new.finishedAt IS NULL, 'data', 'logs'), weight
    FROM (SELECT 800 + coalesce(length(CAST(new.message AS BLOB)), 0) + 3 * length(CAST(new.source AS BLOB))
      + iif(length(new.source) < 500, 0, 170 * (coalesce(json_array_length(new.source, '$.audience.userIds'), 0)
        + coalesce(json_array_length(new.source, '$.audience.exceptUserIds'), 0)))
      + iif(new.finishedAt IS NULL, iif(new.firedAt IS NULL, 0, -8192 * new.expected),
        (new.skipped + new.missed) * iif(new.message IS NULL, 600, 100) - 8192 * (new.planned - new.skipped - new.missed + new.entries)) AS weight)
    WHERE weight > 0 AND (new.finishedAt IS NOT NULL OR new.kind IN ('send', 'bulk'))
    ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
END;
--> statement-breakpoint
CREATE TRIGGER notifications_weigh_updated AFTER UPDATE OF message, source, firedAt, finishedAt, expected, skipped, missed ON notifications
WHEN old.message IS NOT new.message OR old.source IS NOT new.source
  OR (old.firedAt IS NULL) <> (new.firedAt IS NULL) OR (old.finishedAt IS NULL) <> (new.finishedAt IS NULL)
  OR old.expected IS NOT new.expected OR (new.finishedAt IS NOT NULL AND old.skipped + old.missed <> new.skipped + new.missed)
BEGIN
  INSERT INTO storedBytes (appId, pool, bytes) SELECT old.appId, iif(old.firedAt IS NULL AND old.finishedAt IS NULL, 'data', 'logs'), -weight
    FROM (SELECT 800 + coalesce(length(CAST(old.message AS BLOB)), 0) + 3 * length(CAST(old.source AS BLOB))
      + iif(length(old.source) < 500, 0, 170 * (coalesce(json_array_length(old.source, '$.audience.userIds'), 0)
        + coalesce(json_array_length(old.source, '$.audience.exceptUserIds'), 0)))
      + iif(old.finishedAt IS NULL, iif(old.firedAt IS NULL, 0, -8192 * old.expected),
        (old.skipped + old.missed) * iif(old.message IS NULL, 600, 100) - 8192 * (old.planned - old.skipped - old.missed + old.entries)) AS weight)
    WHERE weight > 0 AND (old.finishedAt IS NOT NULL OR old.kind IN ('send', 'bulk'))
    ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
  INSERT INTO storedBytes (appId, pool, bytes) SELECT new.appId, iif(new.firedAt IS NULL AND new.finishedAt IS NULL, 'data', 'logs'), weight
    FROM (SELECT 800 + coalesce(length(CAST(new.message AS BLOB)), 0) + 3 * length(CAST(new.source AS BLOB))
      + iif(length(new.source) < 500, 0, 170 * (coalesce(json_array_length(new.source, '$.audience.userIds'), 0)
        + coalesce(json_array_length(new.source, '$.audience.exceptUserIds'), 0)))
      + iif(new.finishedAt IS NULL, iif(new.firedAt IS NULL, 0, -8192 * new.expected),
        (new.skipped + new.missed) * iif(new.message IS NULL, 600, 100) - 8192 * (new.planned - new.skipped - new.missed + new.entries)) AS weight)
    WHERE weight > 0 AND (new.finishedAt IS NOT NULL OR new.kind IN ('send', 'bulk'))
    ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
END;
--> statement-breakpoint
CREATE TRIGGER notifications_weigh_deleted AFTER DELETE ON notifications
BEGIN
  INSERT INTO storedBytes (appId, pool, bytes) SELECT old.appId, iif(old.firedAt IS NULL AND old.finishedAt IS NULL, 'data', 'logs'), -weight
    FROM (SELECT 800 + coalesce(length(CAST(old.message AS BLOB)), 0) + 3 * length(CAST(old.source AS BLOB))
      + iif(length(old.source) < 500, 0, 170 * (coalesce(json_array_length(old.source, '$.audience.userIds'), 0)
        + coalesce(json_array_length(old.source, '$.audience.exceptUserIds'), 0)))
      + iif(old.finishedAt IS NULL, iif(old.firedAt IS NULL, 0, -8192 * old.expected),
        (old.skipped + old.missed) * iif(old.message IS NULL, 600, 100) - 8192 * (old.planned - old.skipped - old.missed + old.entries)) AS weight)
    WHERE weight > 0 AND (old.finishedAt IS NOT NULL OR old.kind IN ('send', 'bulk'))
    ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
END;
--> statement-breakpoint
INSERT INTO storedBytes (appId, pool, bytes) SELECT appId, pool, sum(weight)
  FROM (SELECT appId, iif(firedAt IS NULL AND finishedAt IS NULL, 'data', 'logs') AS pool, 800 + coalesce(length(CAST(message AS BLOB)), 0) + 3 * length(CAST(source AS BLOB))
      + iif(length(source) < 500, 0, 170 * (coalesce(json_array_length(source, '$.audience.userIds'), 0)
        + coalesce(json_array_length(source, '$.audience.exceptUserIds'), 0)))
      + iif(finishedAt IS NULL, iif(firedAt IS NULL, 0, -8192 * expected),
        (skipped + missed) * iif(message IS NULL, 600, 100) - 8192 * (planned - skipped - missed + entries)) AS weight
    FROM notifications WHERE (finishedAt IS NOT NULL OR kind IN ('send', 'bulk')))
  WHERE weight > 0 GROUP BY appId, pool
  ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
