ALTER TABLE `subscriptions` ADD `browserLocale` text;
--> statement-breakpoint
CREATE TABLE `formerDevices` (
	`appId` text NOT NULL,
	`userId` text NOT NULL,
	`subscriptionId` integer NOT NULL,
	`leftAt` integer NOT NULL,
	`neededAt` integer NOT NULL,
	PRIMARY KEY(`appId`, `userId`, `subscriptionId`)
);
--> statement-breakpoint
CREATE INDEX `formerDevices_subscription` ON `formerDevices` (`subscriptionId`);--> statement-breakpoint
CREATE INDEX `formerDevices_age` ON `formerDevices` (`neededAt`);--> statement-breakpoint
CREATE TABLE `namedRecipients` (
	`appId` text NOT NULL,
	`recipient` text NOT NULL,
	`notificationId` text NOT NULL,
	PRIMARY KEY(`appId`, `recipient`, `notificationId`)
);
--> statement-breakpoint
CREATE INDEX `namedRecipients_notification` ON `namedRecipients` (`notificationId`);--> statement-breakpoint
CREATE INDEX `notifications_for_many` ON `notifications` (`appId`,`id`) WHERE (kind <> 'send' OR coalesce(json_array_length(source, '$.audience.userIds'), json_array_length(source, '$.audience.endpoints'), 2) > 1);
--> statement-breakpoint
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
--> statement-breakpoint
ALTER TABLE `reminders` ADD `enabled` integer DEFAULT true NOT NULL;--> statement-breakpoint
ALTER TABLE `reminders` ADD `skippedDates` text DEFAULT '[]' NOT NULL;--> statement-breakpoint
ALTER TABLE `reminders` ADD `repeatDate` text;--> statement-breakpoint
ALTER TABLE `reminders` ADD `repeats` integer DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE `reminders` ADD `minRevision` integer DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE `schedules` ADD `enabled` integer DEFAULT true NOT NULL;
--> statement-breakpoint
ALTER TABLE `deadLetters` ADD `causes` text;--> statement-breakpoint
ALTER TABLE `notifications` ADD `firedAt` integer;--> statement-breakpoint
UPDATE `notifications` SET `firedAt` = max(`startAt`, `createdAt`) WHERE `month` IS NOT NULL;
--> statement-breakpoint
-- A team becomes two rows: `teams` among the control tables, and `teamStates` beside its data. Renaming the table takes
-- the foreign keys of the team's data along, so only the two small control tables that pointed to it are rebuilt.
ALTER TABLE `teams` RENAME TO `teamStates`;--> statement-breakpoint
CREATE TABLE `teams` (
	`number` integer PRIMARY KEY AUTOINCREMENT NOT NULL,
	`id` text NOT NULL,
	`name` text NOT NULL,
	`plan` text DEFAULT 'free' NOT NULL,
	`suspendedAt` integer,
	`version` integer DEFAULT 1 NOT NULL,
	`syncedVersion` integer DEFAULT 0 NOT NULL,
	`database` integer DEFAULT 1 NOT NULL,
	`movingTo` integer,
	`createdAt` integer NOT NULL
);
--> statement-breakpoint
CREATE UNIQUE INDEX `teams_id` ON `teams` (`id`);--> statement-breakpoint
CREATE INDEX `teams_database` ON `teams` (`database`);--> statement-breakpoint
CREATE INDEX `teams_unsynced` ON `teams` (`number`) WHERE "teams"."syncedVersion" < "teams"."version";--> statement-breakpoint
INSERT INTO `teams` (`id`, `name`, `plan`, `suspendedAt`, `syncedVersion`, `createdAt`)
	SELECT `id`, `name`, `plan`, `suspendedAt`, 1, `createdAt` FROM `teamStates` ORDER BY `id`;--> statement-breakpoint
ALTER TABLE `teamStates` DROP COLUMN `name`;--> statement-breakpoint
ALTER TABLE `teamStates` DROP COLUMN `createdAt`;--> statement-breakpoint
ALTER TABLE `teamStates` ADD `number` integer DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE `teamStates` ADD `version` integer DEFAULT 1 NOT NULL;--> statement-breakpoint
ALTER TABLE `teamStates` ADD `fenced` integer DEFAULT false NOT NULL;--> statement-breakpoint
ALTER TABLE `teamStates` ADD `movedTo` integer;--> statement-breakpoint
UPDATE `teamStates` SET `number` = (SELECT `number` FROM `teams` WHERE `teams`.`id` = `teamStates`.`id`);--> statement-breakpoint
CREATE UNIQUE INDEX `teamStates_number` ON `teamStates` (`number`);--> statement-breakpoint
CREATE TABLE `__new_memberships` (
	`teamId` text NOT NULL,
	`memberId` text NOT NULL,
	`role` text NOT NULL,
	`joinedAt` integer NOT NULL,
	PRIMARY KEY(`teamId`, `memberId`),
	FOREIGN KEY (`teamId`) REFERENCES `teams`(`id`) ON UPDATE no action ON DELETE no action,
	FOREIGN KEY (`memberId`) REFERENCES `members`(`id`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
INSERT INTO `__new_memberships` SELECT * FROM `memberships`;--> statement-breakpoint
DROP TABLE `memberships`;--> statement-breakpoint
ALTER TABLE `__new_memberships` RENAME TO `memberships`;--> statement-breakpoint
CREATE INDEX `memberships_member` ON `memberships` (`memberId`);--> statement-breakpoint
CREATE TABLE `__new_invitations` (
	`id` text PRIMARY KEY NOT NULL,
	`teamId` text NOT NULL,
	`email` text NOT NULL,
	`role` text NOT NULL,
	`invitedBy` text NOT NULL,
	`tokenHash` text NOT NULL,
	`createdAt` integer NOT NULL,
	`expiresAt` integer NOT NULL,
	FOREIGN KEY (`teamId`) REFERENCES `teams`(`id`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
INSERT INTO `__new_invitations` SELECT * FROM `invitations`;--> statement-breakpoint
DROP TABLE `invitations`;--> statement-breakpoint
ALTER TABLE `__new_invitations` RENAME TO `invitations`;--> statement-breakpoint
CREATE UNIQUE INDEX `invitations_token` ON `invitations` (`tokenHash`);--> statement-breakpoint
CREATE UNIQUE INDEX `invitations_team` ON `invitations` (`teamId`,`email`);--> statement-breakpoint
CREATE INDEX `invitations_expiry` ON `invitations` (`expiresAt`);--> statement-breakpoint
CREATE TABLE `directory` (
	`entry` text PRIMARY KEY NOT NULL,
	`teamId` text NOT NULL,
	FOREIGN KEY (`teamId`) REFERENCES `teams`(`id`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE INDEX `directory_team` ON `directory` (`teamId`);--> statement-breakpoint
CREATE TABLE `usedDatabases` (
	`id` integer PRIMARY KEY NOT NULL,
	`dedicated` integer NOT NULL
);
--> statement-breakpoint
CREATE TABLE `databaseSizes` (
	`database` integer NOT NULL,
	`day` text NOT NULL,
	`bytes` integer NOT NULL,
	PRIMARY KEY(`database`, `day`)
);
--> statement-breakpoint
ALTER TABLE `cronRuns` ADD `sizeReportedAt` integer DEFAULT 0 NOT NULL;
--> statement-breakpoint
CREATE TABLE `erasedHashes` (
	`appId` text NOT NULL,
	`hash` text NOT NULL,
	PRIMARY KEY(`appId`, `hash`)
);
--> statement-breakpoint
CREATE TABLE `erasureSecrets` (
	`appId` text PRIMARY KEY NOT NULL,
	`sealedSecret` text NOT NULL,
	`lastErasedAt` integer NOT NULL
);
--> statement-breakpoint
ALTER TABLE `schedules` ADD `exceptErased` text DEFAULT '[]' NOT NULL;--> statement-breakpoint
CREATE INDEX `webhookMessages_user` ON `webhookMessages` (`appId`,data ->> 'userId') WHERE data ->> 'userId' IS NOT NULL;--> statement-breakpoint
CREATE INDEX `webhookMessages_subscription` ON `webhookMessages` (`appId`,data ->> 'subscriptionId') WHERE data ->> 'subscriptionId' IS NOT NULL;
--> statement-breakpoint
ALTER TABLE `users` ADD `deletedReminders` integer DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE `users` ADD `deletedRemindersDay` text;
--> statement-breakpoint
ALTER TABLE `subscriptions` ADD `vapidKeyAssumed` integer;
--> statement-breakpoint
CREATE TABLE `taggedBatches` (
	`appId` text NOT NULL,
	`tagHash` text NOT NULL,
	`subscriptionId` integer NOT NULL,
	`startAt` integer NOT NULL,
	`batchId` integer NOT NULL,
	PRIMARY KEY(`appId`, `tagHash`, `subscriptionId`, `startAt`, `batchId`)
);
--> statement-breakpoint
CREATE INDEX `taggedBatches_batch` ON `taggedBatches` (`batchId`);
--> statement-breakpoint
ALTER TABLE `teams` ADD `deletedAt` integer;--> statement-breakpoint
CREATE INDEX `teams_deleted` ON `teams` (`deletedAt`) WHERE "teams"."deletedAt" is not null;--> statement-breakpoint
CREATE INDEX `invitations_email` ON `invitations` (`email`);
--> statement-breakpoint
CREATE TABLE `moves` (
	`target` integer PRIMARY KEY NOT NULL,
	`source` integer NOT NULL,
	`teamId` text NOT NULL,
	`team` integer NOT NULL,
	`revision` integer DEFAULT 0 NOT NULL,
	`step` text DEFAULT 'copying' NOT NULL,
	`rows` integer DEFAULT 0 NOT NULL,
	`wakeCursor` text,
	`error` text,
	`startedAt` integer NOT NULL,
	`resumeAt` integer NOT NULL,
	`purgeAt` integer
);
--> statement-breakpoint
CREATE TABLE `moveChanges` (
	`seq` integer PRIMARY KEY AUTOINCREMENT NOT NULL,
	`team` integer NOT NULL,
	`tableName` text NOT NULL,
	`row` integer NOT NULL
);
--> statement-breakpoint
CREATE INDEX `moveChanges_team` ON `moveChanges` (`team`);--> statement-breakpoint
CREATE INDEX `moveChanges_row` ON `moveChanges` (`team`,`tableName`,`row`);--> statement-breakpoint
CREATE TABLE `arrivals` (
	`team` integer PRIMARY KEY NOT NULL,
	`revision` integer DEFAULT 0 NOT NULL,
	`step` text DEFAULT 'copying' NOT NULL,
	`tableIndex` integer DEFAULT 0 NOT NULL,
	`afterRow` integer DEFAULT 0 NOT NULL,
	`rows` integer DEFAULT 0 NOT NULL,
	`applied` integer DEFAULT 0 NOT NULL
);
--> statement-breakpoint
ALTER TABLE `batches` ADD `unrecorded` integer DEFAULT 0 NOT NULL;
--> statement-breakpoint
CREATE TABLE `reminderGroups` (
	`id` integer PRIMARY KEY AUTOINCREMENT NOT NULL,
	`appId` text NOT NULL,
	`key` text NOT NULL,
	`zone` text NOT NULL,
	`time` text NOT NULL,
	`days` text NOT NULL,
	`nextAt` integer NOT NULL,
	`nextDate` text NOT NULL,
	`lastDate` text,
	`cursor` integer DEFAULT 0 NOT NULL,
	`revision` integer DEFAULT 0 NOT NULL
);
--> statement-breakpoint
CREATE UNIQUE INDEX `reminderGroups_key` ON `reminderGroups` (`appId`,`key`);--> statement-breakpoint
CREATE INDEX `reminderGroups_due` ON `reminderGroups` (`nextAt`,`appId`);--> statement-breakpoint
DROP INDEX `reminders_due`;--> statement-breakpoint
ALTER TABLE `reminders` ADD `groupKey` text;--> statement-breakpoint
CREATE INDEX `reminders_group` ON `reminders` (`appId`,`groupKey`) WHERE groupKey IS NOT NULL;--> statement-breakpoint
CREATE INDEX `reminders_due` ON `reminders` (`nextAt`,`appId`) WHERE groupKey IS NULL;--> statement-breakpoint
CREATE TRIGGER reminders_left_group AFTER UPDATE OF groupKey ON reminders
WHEN old.groupKey IS NOT NULL AND old.groupKey IS NOT new.groupKey
BEGIN
  DELETE FROM reminderGroups WHERE appId = old.appId AND key = old.groupKey
    AND NOT EXISTS (SELECT 1 FROM reminders WHERE appId = old.appId AND groupKey = old.groupKey);
END;
--> statement-breakpoint
CREATE TRIGGER reminders_removed AFTER DELETE ON reminders WHEN old.groupKey IS NOT NULL
BEGIN
  DELETE FROM reminderGroups WHERE appId = old.appId AND key = old.groupKey
    AND NOT EXISTS (SELECT 1 FROM reminders WHERE appId = old.appId AND groupKey = old.groupKey);
END;
--> statement-breakpoint
CREATE TABLE `storedBytes` (
	`appId` text NOT NULL,
	`pool` text NOT NULL,
	`bytes` integer NOT NULL,
	PRIMARY KEY(`appId`, `pool`)
);
--> statement-breakpoint
CREATE INDEX `storedBytes_large` ON `storedBytes` (`pool`) WHERE pool IN ('logs', 'webhooks') AND bytes > 8000000;--> statement-breakpoint
ALTER TABLE `usage` ADD `eventKeys` integer DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE `eventKeys` ADD `brief` integer;--> statement-breakpoint
CREATE INDEX `eventKeys_brief` ON `eventKeys` (`createdAt`) WHERE brief;--> statement-breakpoint
ALTER TABLE `subscriptions` ADD `selfRegistered` integer;--> statement-breakpoint
CREATE INDEX `subscriptions_lapsed_visitor` ON `subscriptions` (`appId`,`updatedAt`) WHERE selfRegistered AND inactiveReason IS NOT NULL;--> statement-breakpoint
ALTER TABLE `databaseSizes` ADD `nearlyFull` integer DEFAULT false NOT NULL;--> statement-breakpoint
ALTER TABLE `serviceStates` ADD `seenAt` integer DEFAULT 0 NOT NULL;--> statement-breakpoint
CREATE INDEX `serviceStates_age` ON `serviceStates` (`seenAt`);--> statement-breakpoint
ALTER TABLE `cronRuns` ADD `nearlyFull` integer DEFAULT false NOT NULL;--> statement-breakpoint
ALTER TABLE `cronRuns` ADD `warnAt` integer;--> statement-breakpoint
CREATE INDEX `notifications_unpaid` ON `notifications` (`appId`,`finishedAt`) WHERE finishedAt IS NOT NULL AND 800 + coalesce(length(CAST(message AS BLOB)), 0) + 3 * length(CAST(source AS BLOB)) + iif(length(source) < 500, 0, 170 * (coalesce(json_array_length(source, '$.audience.userIds'), 0) + coalesce(json_array_length(source, '$.audience.exceptUserIds'), 0))) + (skipped + missed) * iif(message IS NULL, 600, 100) - 8192 * (planned - skipped - missed + entries) > 0;--> statement-breakpoint
CREATE INDEX `vapidTokens_expiry` ON `vapidTokens` (`expiresAt`);
--> statement-breakpoint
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
--> statement-breakpoint
ALTER TABLE `batches` ADD `heldUntil` integer;--> statement-breakpoint
CREATE INDEX `batches_held` ON `batches` (`notificationId`,`dueAt`) WHERE heldUntil IS NOT NULL;--> statement-breakpoint
CREATE INDEX `notifications_part_planned` ON `notifications` (`teamId`,`dueAt`) WHERE planned > 0 AND dueAt IS NOT NULL;
--> statement-breakpoint
CREATE INDEX `batches_scattered` ON `batches` (`appId`) WHERE span = 0;--> statement-breakpoint
CREATE INDEX `batches_scattered_last` ON `batches` (`appId`,`lastSubscriptionId`) WHERE span = 0;--> statement-breakpoint
CREATE INDEX `notifications_canceled` ON `notifications` (`appId`,`id`) WHERE canceledAt IS NOT NULL;
--> statement-breakpoint
DROP INDEX `webhookMessages_sweep`;--> statement-breakpoint
CREATE INDEX `webhookMessages_due` ON `webhookMessages` (`webhookId`,`dueAt`) WHERE dueAt IS NOT NULL;--> statement-breakpoint
ALTER TABLE `webhooks` ADD `queue` text DEFAULT 'webhooks' NOT NULL;--> statement-breakpoint
ALTER TABLE `webhooks` ADD `dueAt` integer;--> statement-breakpoint
ALTER TABLE `webhooks` ADD `sweepAt` integer;--> statement-breakpoint
ALTER TABLE `webhooks` ADD `sweeps` integer DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE `webhooks` ADD `leaseUntil` integer DEFAULT 0 NOT NULL;--> statement-breakpoint
CREATE INDEX `webhooks_sweep` ON `webhooks` (`sweepAt`) WHERE sweepAt IS NOT NULL;--> statement-breakpoint
-- A webhook that is leased works out its next time when the lease ends.
CREATE TRIGGER webhookMessages_added AFTER INSERT ON webhookMessages WHEN new.dueAt IS NOT NULL
BEGIN
  UPDATE webhooks SET dueAt = new.dueAt, sweepAt = new.sweepAt, sweeps = 0
    WHERE id = new.webhookId AND leaseUntil <= new.dueAt AND (dueAt IS NULL OR dueAt > new.dueAt);
END;
--> statement-breakpoint
CREATE TRIGGER webhookMessages_resent AFTER UPDATE OF dueAt ON webhookMessages
WHEN new.dueAt IS NOT NULL AND (old.dueAt IS NULL OR old.dueAt > new.dueAt)
BEGIN
  UPDATE webhooks SET dueAt = new.dueAt, sweepAt = new.sweepAt, sweeps = 0
    WHERE id = new.webhookId AND leaseUntil <= new.dueAt AND (dueAt IS NULL OR dueAt > new.dueAt);
END;
--> statement-breakpoint
-- The wake-up calls that are on the queue name messages and will be dropped, so the next cron run sends new ones.
UPDATE webhooks SET (dueAt, sweepAt) = (
  SELECT min(dueAt), min(dueAt) - 150000 FROM webhookMessages WHERE webhookId = webhooks.id AND dueAt IS NOT NULL
);
