CREATE TABLE `knownNames` (
	`appId` text NOT NULL,
	`kind` text NOT NULL,
	`name` text NOT NULL,
	`type` text,
	PRIMARY KEY(`appId`, `kind`, `name`)
);
--> statement-breakpoint
CREATE TABLE `trackedEvents` (
	`id` integer PRIMARY KEY NOT NULL,
	`appId` text NOT NULL,
	`person` text NOT NULL,
	`name` text NOT NULL,
	`callerId` text,
	`data` text,
	`value` real,
	`currency` text,
	`createdAt` integer NOT NULL
);
--> statement-breakpoint
CREATE INDEX `trackedEvents_name` ON `trackedEvents` (`appId`,`person`,`name`,`createdAt`);--> statement-breakpoint
CREATE INDEX `trackedEvents_person` ON `trackedEvents` (`appId`,`person`);--> statement-breakpoint
CREATE UNIQUE INDEX `trackedEvents_caller` ON `trackedEvents` (`appId`,`callerId`) WHERE callerId IS NOT NULL;--> statement-breakpoint
CREATE INDEX `trackedEvents_age` ON `trackedEvents` (`createdAt`);--> statement-breakpoint
ALTER TABLE `usage` ADD `events` integer DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE `subscriptions` ADD `attributes` text;--> statement-breakpoint
ALTER TABLE `subscriptions` ADD `country` text;--> statement-breakpoint
ALTER TABLE `subscriptions` ADD `lastSeenAt` integer;--> statement-breakpoint
ALTER TABLE `subscriptions` ADD `lastClickedAt` integer;--> statement-breakpoint
ALTER TABLE `subscriptions` ADD `lastClick` text;--> statement-breakpoint
ALTER TABLE `users` ADD `attributes` text;--> statement-breakpoint
CREATE TRIGGER users_weigh_attributes_inserted AFTER INSERT ON users
WHEN new.attributes IS NOT NULL
BEGIN
  INSERT INTO storedBytes (appId, pool, bytes) SELECT new.appId, 'data', (length(CAST(new.attributes AS BLOB)))
    WHERE new.attributes IS NOT NULL
    ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
END;
--> statement-breakpoint
CREATE TRIGGER users_weigh_attributes_updated AFTER UPDATE OF attributes ON users
WHEN old.attributes IS NOT new.attributes
BEGIN
  INSERT INTO storedBytes (appId, pool, bytes) SELECT old.appId, 'data', -(length(CAST(old.attributes AS BLOB)))
    WHERE old.attributes IS NOT NULL
    ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
  INSERT INTO storedBytes (appId, pool, bytes) SELECT new.appId, 'data', (length(CAST(new.attributes AS BLOB)))
    WHERE new.attributes IS NOT NULL
    ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
END;
--> statement-breakpoint
CREATE TRIGGER users_weigh_attributes_deleted AFTER DELETE ON users
WHEN old.attributes IS NOT NULL
BEGIN
  INSERT INTO storedBytes (appId, pool, bytes) SELECT old.appId, 'data', -(length(CAST(old.attributes AS BLOB)))
    WHERE old.attributes IS NOT NULL
    ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
END;
--> statement-breakpoint
CREATE TRIGGER subscriptions_weigh_attributes_inserted AFTER INSERT ON subscriptions
WHEN new.attributes IS NOT NULL
BEGIN
  INSERT INTO storedBytes (appId, pool, bytes) SELECT new.appId, iif(new.selfRegistered, 'visitors', 'data'), (length(CAST(new.attributes AS BLOB)))
    WHERE new.attributes IS NOT NULL AND (new.selfRegistered IS NOT 1 OR new.inactiveReason IS NOT NULL)
    ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
END;
--> statement-breakpoint
CREATE TRIGGER subscriptions_weigh_attributes_updated AFTER UPDATE OF attributes, selfRegistered, inactiveReason ON subscriptions
WHEN old.attributes IS NOT new.attributes OR old.selfRegistered IS NOT new.selfRegistered
  OR (old.inactiveReason IS NULL) <> (new.inactiveReason IS NULL)
BEGIN
  INSERT INTO storedBytes (appId, pool, bytes) SELECT old.appId, iif(old.selfRegistered, 'visitors', 'data'), -(length(CAST(old.attributes AS BLOB)))
    WHERE old.attributes IS NOT NULL AND (old.selfRegistered IS NOT 1 OR old.inactiveReason IS NOT NULL)
    ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
  INSERT INTO storedBytes (appId, pool, bytes) SELECT new.appId, iif(new.selfRegistered, 'visitors', 'data'), (length(CAST(new.attributes AS BLOB)))
    WHERE new.attributes IS NOT NULL AND (new.selfRegistered IS NOT 1 OR new.inactiveReason IS NOT NULL)
    ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
END;
--> statement-breakpoint
CREATE TRIGGER subscriptions_weigh_attributes_deleted AFTER DELETE ON subscriptions
WHEN old.attributes IS NOT NULL
BEGIN
  INSERT INTO storedBytes (appId, pool, bytes) SELECT old.appId, iif(old.selfRegistered, 'visitors', 'data'), -(length(CAST(old.attributes AS BLOB)))
    WHERE old.attributes IS NOT NULL AND (old.selfRegistered IS NOT 1 OR old.inactiveReason IS NOT NULL)
    ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
END;
--> statement-breakpoint
CREATE TRIGGER trackedEvents_weigh_inserted AFTER INSERT ON trackedEvents
BEGIN
  INSERT INTO storedBytes (appId, pool, bytes) SELECT new.appId, 'events', (180 + 3 * length(CAST(new.person AS BLOB)) + 2 * length(CAST(new.name AS BLOB))
      + coalesce(40 + 2 * length(CAST(new.callerId AS BLOB)), 0) + coalesce(length(CAST(new.data AS BLOB)), 0))
    WHERE true
    ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
END;
--> statement-breakpoint
CREATE TRIGGER trackedEvents_weigh_updated AFTER UPDATE ON trackedEvents
BEGIN
  INSERT INTO storedBytes (appId, pool, bytes) SELECT old.appId, 'events', -(180 + 3 * length(CAST(old.person AS BLOB)) + 2 * length(CAST(old.name AS BLOB))
      + coalesce(40 + 2 * length(CAST(old.callerId AS BLOB)), 0) + coalesce(length(CAST(old.data AS BLOB)), 0))
    WHERE true
    ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
  INSERT INTO storedBytes (appId, pool, bytes) SELECT new.appId, 'events', (180 + 3 * length(CAST(new.person AS BLOB)) + 2 * length(CAST(new.name AS BLOB))
      + coalesce(40 + 2 * length(CAST(new.callerId AS BLOB)), 0) + coalesce(length(CAST(new.data AS BLOB)), 0))
    WHERE true
    ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
END;
--> statement-breakpoint
CREATE TRIGGER trackedEvents_weigh_deleted AFTER DELETE ON trackedEvents
BEGIN
  INSERT INTO storedBytes (appId, pool, bytes) SELECT old.appId, 'events', -(180 + 3 * length(CAST(old.person AS BLOB)) + 2 * length(CAST(old.name AS BLOB))
      + coalesce(40 + 2 * length(CAST(old.callerId AS BLOB)), 0) + coalesce(length(CAST(old.data AS BLOB)), 0))
    WHERE true
    ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
END;
--> statement-breakpoint
CREATE TABLE `digestEvents` (
	`appId` text NOT NULL,
	`id` text NOT NULL,
	`notificationId` text NOT NULL,
	`startAt` integer NOT NULL,
	`acceptedAt` integer NOT NULL,
	`message` text NOT NULL,
	PRIMARY KEY(`appId`, `id`)
);
--> statement-breakpoint
CREATE TABLE `digestItems` (
	`appId` text NOT NULL,
	`eventId` text NOT NULL,
	`userId` text NOT NULL,
	`digestId` text NOT NULL,
	PRIMARY KEY(`appId`, `eventId`, `userId`)
);
--> statement-breakpoint
CREATE INDEX `digestItems_digest` ON `digestItems` (`appId`,`userId`,`digestId`);--> statement-breakpoint
CREATE TABLE `digests` (
	`id` text PRIMARY KEY NOT NULL,
	`appId` text NOT NULL,
	`userId` text NOT NULL,
	`key` text,
	`events` integer NOT NULL,
	`leader` text,
	`queue` text NOT NULL,
	`dueAt` integer,
	`sweepAt` integer,
	`sweeps` integer DEFAULT 0 NOT NULL
);
--> statement-breakpoint
CREATE UNIQUE INDEX `digests_key` ON `digests` (`appId`,`userId`,`key`);--> statement-breakpoint
CREATE INDEX `digests_sweep` ON `digests` (`sweepAt`) WHERE sweepAt IS NOT NULL;--> statement-breakpoint
CREATE TABLE `replaceKeys` (
	`appId` text NOT NULL,
	`userId` text NOT NULL,
	`key` text NOT NULL,
	`notificationId` text NOT NULL,
	`position` integer NOT NULL,
	`keepUntil` integer NOT NULL,
	PRIMARY KEY(`appId`, `userId`, `key`)
);
--> statement-breakpoint
CREATE INDEX `replaceKeys_key` ON `replaceKeys` (`appId`,`key`);--> statement-breakpoint
CREATE INDEX `replaceKeys_age` ON `replaceKeys` (`keepUntil`);--> statement-breakpoint
ALTER TABLE `subscriptions` ADD `cappedPushes` text;--> statement-breakpoint
ALTER TABLE `users` ADD `cappedPushes` text;--> statement-breakpoint
ALTER TABLE `inboxEntries` ADD `replaceKey` text;--> statement-breakpoint
CREATE INDEX `inboxEntries_replace` ON `inboxEntries` (`appId`,`userId`,`replaceKey`) WHERE replaceKey IS NOT NULL;--> statement-breakpoint
CREATE TRIGGER replaceKeys_weigh_inserted AFTER INSERT ON replaceKeys
BEGIN
  INSERT INTO storedBytes (appId, pool, bytes) VALUES (new.appId, 'data', (200 + 2 * length(CAST(new.userId AS BLOB)) + 3 * length(CAST(new.key AS BLOB))))
    ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
END;
--> statement-breakpoint
CREATE TRIGGER replaceKeys_weigh_deleted AFTER DELETE ON replaceKeys
BEGIN
  INSERT INTO storedBytes (appId, pool, bytes) VALUES (old.appId, 'data', -(200 + 2 * length(CAST(old.userId AS BLOB)) + 3 * length(CAST(old.key AS BLOB))))
    ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
END;
--> statement-breakpoint
CREATE TRIGGER digests_weigh_inserted AFTER INSERT ON digests
BEGIN
  INSERT INTO storedBytes (appId, pool, bytes) VALUES (new.appId, 'data', (700 + 2 * length(CAST(new.userId AS BLOB))))
    ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
END;
--> statement-breakpoint
CREATE TRIGGER digests_weigh_deleted AFTER DELETE ON digests
BEGIN
  INSERT INTO storedBytes (appId, pool, bytes) VALUES (old.appId, 'data', -(700 + 2 * length(CAST(old.userId AS BLOB))))
    ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
END;
--> statement-breakpoint
CREATE TRIGGER digestItems_weigh_inserted AFTER INSERT ON digestItems
BEGIN
  INSERT INTO storedBytes (appId, pool, bytes) VALUES (new.appId, 'data', (260 + 3 * length(CAST(new.userId AS BLOB))))
    ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
END;
--> statement-breakpoint
CREATE TRIGGER digestItems_weigh_deleted AFTER DELETE ON digestItems
BEGIN
  INSERT INTO storedBytes (appId, pool, bytes) VALUES (old.appId, 'data', -(260 + 3 * length(CAST(old.userId AS BLOB))))
    ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
END;
--> statement-breakpoint
CREATE TRIGGER digestEvents_weigh_inserted AFTER INSERT ON digestEvents
BEGIN
  INSERT INTO storedBytes (appId, pool, bytes) VALUES (new.appId, 'data', (180 + length(CAST(new.message AS BLOB))))
    ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
END;
--> statement-breakpoint
CREATE TRIGGER digestEvents_weigh_deleted AFTER DELETE ON digestEvents
BEGIN
  INSERT INTO storedBytes (appId, pool, bytes) VALUES (old.appId, 'data', -(180 + length(CAST(old.message AS BLOB))))
    ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
END;
--> statement-breakpoint
CREATE TABLE `feeds` (
	`id` integer PRIMARY KEY AUTOINCREMENT NOT NULL,
	`appId` text NOT NULL,
	`label` text NOT NULL,
	`url` text NOT NULL,
	`audience` text NOT NULL,
	`settings` text NOT NULL,
	`queue` text NOT NULL,
	`dueAt` integer,
	`sweepAt` integer,
	`sweeps` integer DEFAULT 0 NOT NULL,
	`revision` integer DEFAULT 0 NOT NULL,
	`feedUrl` text,
	`title` text,
	`items` integer DEFAULT 0 NOT NULL,
	`etag` text,
	`lastModified` text,
	`lastReadAt` integer,
	`failures` integer DEFAULT 0 NOT NULL,
	`failingSince` integer,
	`error` text,
	`warnAt` integer,
	`sentAt` text DEFAULT '[]' NOT NULL,
	`posts` text DEFAULT '[]' NOT NULL,
	`seen` text
);
--> statement-breakpoint
CREATE UNIQUE INDEX `feeds_label` ON `feeds` (`appId`,`label`);--> statement-breakpoint
CREATE INDEX `feeds_sweep` ON `feeds` (`sweepAt`) WHERE sweepAt IS NOT NULL;--> statement-breakpoint
CREATE INDEX `feeds_warn` ON `feeds` (`warnAt`) WHERE warnAt IS NOT NULL;--> statement-breakpoint
CREATE TRIGGER feeds_weigh_inserted AFTER INSERT ON feeds
BEGIN
  INSERT INTO storedBytes (appId, pool, bytes) SELECT new.appId, 'data', weight
    FROM (SELECT 10000 + length(CAST(new.settings AS BLOB)) + length(CAST(new.audience AS BLOB)) AS weight)
    WHERE weight > 0
    ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
END;
--> statement-breakpoint
CREATE TRIGGER feeds_weigh_updated AFTER UPDATE OF settings, audience ON feeds
WHEN old.settings IS NOT new.settings OR old.audience IS NOT new.audience
BEGIN
  INSERT INTO storedBytes (appId, pool, bytes) SELECT old.appId, 'data', -weight
    FROM (SELECT 10000 + length(CAST(old.settings AS BLOB)) + length(CAST(old.audience AS BLOB)) AS weight)
    WHERE weight > 0
    ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
  INSERT INTO storedBytes (appId, pool, bytes) SELECT new.appId, 'data', weight
    FROM (SELECT 10000 + length(CAST(new.settings AS BLOB)) + length(CAST(new.audience AS BLOB)) AS weight)
    WHERE weight > 0
    ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
END;
--> statement-breakpoint
CREATE TRIGGER feeds_weigh_deleted AFTER DELETE ON feeds
BEGIN
  INSERT INTO storedBytes (appId, pool, bytes) SELECT old.appId, 'data', -weight
    FROM (SELECT 10000 + length(CAST(old.settings AS BLOB)) + length(CAST(old.audience AS BLOB)) AS weight)
    WHERE weight > 0
    ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
END;
--> statement-breakpoint
CREATE TABLE `segments` (
	`appId` text NOT NULL,
	`label` text NOT NULL,
	`version` text NOT NULL,
	`createdAt` integer NOT NULL,
	`updatedAt` integer NOT NULL,
	`uses` text NOT NULL,
	`definition` text NOT NULL,
	PRIMARY KEY(`appId`, `label`)
);
--> statement-breakpoint
CREATE TRIGGER segments_weigh_inserted AFTER INSERT ON segments
BEGIN
  INSERT INTO storedBytes (appId, pool, bytes)
    VALUES (new.appId, 'data', (200 + 2 * length(CAST(new.label AS BLOB)) + length(CAST(new.uses AS BLOB)) + length(CAST(new.definition AS BLOB))))
    ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
END;
--> statement-breakpoint
CREATE TRIGGER segments_weigh_updated AFTER UPDATE ON segments
BEGIN
  INSERT INTO storedBytes (appId, pool, bytes)
    VALUES (old.appId, 'data', -(200 + 2 * length(CAST(old.label AS BLOB)) + length(CAST(old.uses AS BLOB)) + length(CAST(old.definition AS BLOB))))
    ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
  INSERT INTO storedBytes (appId, pool, bytes)
    VALUES (new.appId, 'data', (200 + 2 * length(CAST(new.label AS BLOB)) + length(CAST(new.uses AS BLOB)) + length(CAST(new.definition AS BLOB))))
    ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
END;
--> statement-breakpoint
CREATE TRIGGER segments_weigh_deleted AFTER DELETE ON segments
BEGIN
  INSERT INTO storedBytes (appId, pool, bytes)
    VALUES (old.appId, 'data', -(200 + 2 * length(CAST(old.label AS BLOB)) + length(CAST(old.uses AS BLOB)) + length(CAST(old.definition AS BLOB))))
    ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
END;
--> statement-breakpoint
CREATE TABLE `drafts` (
	`appId` text NOT NULL,
	`label` text NOT NULL,
	`revision` integer NOT NULL,
	`updatedAt` integer NOT NULL,
	`send` text NOT NULL
);
--> statement-breakpoint
CREATE UNIQUE INDEX `drafts_label` ON `drafts` (`appId`,`label`);--> statement-breakpoint
CREATE TABLE `templates` (
	`appId` text NOT NULL,
	`label` text NOT NULL,
	`updatedAt` integer NOT NULL,
	`payload` text NOT NULL
);
--> statement-breakpoint
CREATE UNIQUE INDEX `templates_label` ON `templates` (`appId`,`label`);--> statement-breakpoint
CREATE TABLE `entryAttributes` (
	`appId` text NOT NULL,
	`userId` text NOT NULL,
	`contentId` text NOT NULL,
	`attributes` text NOT NULL,
	PRIMARY KEY(`appId`, `userId`, `contentId`)
);
--> statement-breakpoint
CREATE TRIGGER templates_weigh_inserted AFTER INSERT ON templates
BEGIN
  INSERT INTO storedBytes (appId, pool, bytes) VALUES (new.appId, 'data', (300 + length(CAST(new.payload AS BLOB))))
    ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
END;
--> statement-breakpoint
CREATE TRIGGER templates_weigh_updated AFTER UPDATE OF payload ON templates
WHEN old.payload IS NOT new.payload
BEGIN
  INSERT INTO storedBytes (appId, pool, bytes) VALUES (old.appId, 'data', -(300 + length(CAST(old.payload AS BLOB))))
    ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
  INSERT INTO storedBytes (appId, pool, bytes) VALUES (new.appId, 'data', (300 + length(CAST(new.payload AS BLOB))))
    ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
END;
--> statement-breakpoint
CREATE TRIGGER templates_weigh_deleted AFTER DELETE ON templates
BEGIN
  INSERT INTO storedBytes (appId, pool, bytes) VALUES (old.appId, 'data', -(300 + length(CAST(old.payload AS BLOB))))
    ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
END;
--> statement-breakpoint
CREATE TRIGGER drafts_weigh_inserted AFTER INSERT ON drafts
BEGIN
  INSERT INTO storedBytes (appId, pool, bytes) VALUES (new.appId, 'data', (300 + length(CAST(new.send AS BLOB))))
    ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
END;
--> statement-breakpoint
CREATE TRIGGER drafts_weigh_updated AFTER UPDATE OF send ON drafts
WHEN old.send IS NOT new.send
BEGIN
  INSERT INTO storedBytes (appId, pool, bytes) VALUES (old.appId, 'data', -(300 + length(CAST(old.send AS BLOB))))
    ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
  INSERT INTO storedBytes (appId, pool, bytes) VALUES (new.appId, 'data', (300 + length(CAST(new.send AS BLOB))))
    ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
END;
--> statement-breakpoint
CREATE TRIGGER drafts_weigh_deleted AFTER DELETE ON drafts
BEGIN
  INSERT INTO storedBytes (appId, pool, bytes) VALUES (old.appId, 'data', -(300 + length(CAST(old.send AS BLOB))))
    ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
END;
--> statement-breakpoint
CREATE TRIGGER inboxEntries_drop_attributes AFTER DELETE ON inboxEntries
BEGIN
  DELETE FROM entryAttributes WHERE appId = old.appId AND userId = old.userId AND contentId = old.contentId;
END;
--> statement-breakpoint
ALTER TABLE `apps` ADD `listenedUntil` integer;
--> statement-breakpoint
CREATE TABLE `variantCounts` (
	`notificationId` text NOT NULL,
	`variant` integer NOT NULL,
	`appId` text NOT NULL,
	`pending` integer DEFAULT 0 NOT NULL,
	`sent` integer DEFAULT 0 NOT NULL,
	`failed` integer DEFAULT 0 NOT NULL,
	`gone` integer DEFAULT 0 NOT NULL,
	`skipped` integer DEFAULT 0 NOT NULL,
	`missed` integer DEFAULT 0 NOT NULL,
	`displayed` integer DEFAULT 0 NOT NULL,
	`clicked` integer DEFAULT 0 NOT NULL,
	PRIMARY KEY(`notificationId`, `variant`)
);
--> statement-breakpoint
CREATE INDEX `variantCounts_app` ON `variantCounts` (`appId`);--> statement-breakpoint
CREATE INDEX `notifications_campaign` ON `notifications` (`appId`,message ->> '$.campaign',`id`) WHERE message ->> '$.campaign' IS NOT NULL;
--> statement-breakpoint
CREATE TABLE `journeyCounts` (
	`appId` text NOT NULL,
	`journeyId` integer NOT NULL,
	`version` integer NOT NULL,
	`step` text NOT NULL,
	`entered` integer DEFAULT 0 NOT NULL,
	`waiting` integer DEFAULT 0 NOT NULL,
	`exited` integer DEFAULT 0 NOT NULL,
	`sent` integer DEFAULT 0 NOT NULL,
	`clicked` integer DEFAULT 0 NOT NULL,
	`pushesUntil` integer DEFAULT 0 NOT NULL,
	PRIMARY KEY(`appId`, `journeyId`, `version`, `step`)
);
--> statement-breakpoint
CREATE TABLE `journeyRuns` (
	`appId` text NOT NULL,
	`journeyId` integer NOT NULL,
	`number` integer NOT NULL,
	`person` text NOT NULL,
	`key` text,
	`version` integer NOT NULL,
	`epoch` integer NOT NULL,
	`test` integer DEFAULT false NOT NULL,
	`step` text NOT NULL,
	`dueAt` integer,
	`eventName` text,
	`ending` text,
	`withdrawn` integer DEFAULT false NOT NULL,
	`pushesUntil` integer DEFAULT 0 NOT NULL,
	`notificationId` text,
	`startedAt` integer NOT NULL,
	`endedAt` integer,
	`pruneAt` integer,
	`event` text,
	PRIMARY KEY(`journeyId`, `number`)
);
--> statement-breakpoint
CREATE INDEX `journeyRuns_person` ON `journeyRuns` (`appId`,`person`,`journeyId`,`endedAt`);--> statement-breakpoint
CREATE INDEX `journeyRuns_due` ON `journeyRuns` (`journeyId`,`epoch`,`dueAt`) WHERE dueAt IS NOT NULL;--> statement-breakpoint
CREATE INDEX `journeyRuns_prune` ON `journeyRuns` (`journeyId`,`pruneAt`) WHERE pruneAt IS NOT NULL;--> statement-breakpoint
CREATE TABLE `journeySignals` (
	`id` integer PRIMARY KEY NOT NULL,
	`appId` text NOT NULL,
	`journeyId` integer NOT NULL,
	`person` text NOT NULL,
	`version` integer,
	`epoch` integer NOT NULL,
	`createdAt` integer NOT NULL,
	`event` text
);
--> statement-breakpoint
CREATE INDEX `journeySignals_journey` ON `journeySignals` (`journeyId`);--> statement-breakpoint
CREATE INDEX `journeySignals_person` ON `journeySignals` (`appId`,`person`);--> statement-breakpoint
CREATE TABLE `journeyVersions` (
	`appId` text NOT NULL,
	`journeyId` integer NOT NULL,
	`version` integer NOT NULL,
	`keyField` text,
	`exitOn` text NOT NULL,
	`listensTo` text NOT NULL,
	`definition` text NOT NULL,
	`messages` text NOT NULL,
	PRIMARY KEY(`appId`, `journeyId`, `version`)
);
--> statement-breakpoint
CREATE TABLE `journeys` (
	`id` integer PRIMARY KEY AUTOINCREMENT NOT NULL,
	`appId` text NOT NULL,
	`label` text NOT NULL,
	`enabled` integer NOT NULL,
	`version` integer NOT NULL,
	`triggerEvent` text,
	`listensTo` text NOT NULL,
	`epoch` integer DEFAULT 0 NOT NULL,
	`revision` integer DEFAULT 0 NOT NULL,
	`lastRun` integer DEFAULT 0 NOT NULL,
	`queue` text NOT NULL,
	`dueAt` integer,
	`sweepAt` integer,
	`sweeps` integer DEFAULT 0 NOT NULL,
	`wokenFor` integer,
	`entered` integer DEFAULT 0 NOT NULL,
	`active` integer DEFAULT 0 NOT NULL,
	`exited` integer DEFAULT 0 NOT NULL,
	`overLimit` integer DEFAULT 0 NOT NULL,
	`tidyAt` integer,
	`createdAt` integer NOT NULL,
	`updatedAt` integer NOT NULL,
	`deletedAt` integer
);
--> statement-breakpoint
CREATE INDEX `journeys_app` ON `journeys` (`appId`,`label`);--> statement-breakpoint
CREATE UNIQUE INDEX `journeys_label` ON `journeys` (`appId`,`label`) WHERE deletedAt IS NULL;--> statement-breakpoint
CREATE INDEX `journeys_sweep` ON `journeys` (`sweepAt`) WHERE sweepAt IS NOT NULL;--> statement-breakpoint
CREATE INDEX `journeys_tidy` ON `journeys` (`tidyAt`) WHERE tidyAt IS NOT NULL;--> statement-breakpoint
CREATE TRIGGER journeyRuns_weigh_inserted AFTER INSERT ON journeyRuns
BEGIN
  INSERT INTO storedBytes (appId, pool, bytes) SELECT new.appId, 'runs', (360 + iif(substr(new.person, 1, 5) = 'user:', 2 * length(CAST(new.person AS BLOB)), 30)
      + coalesce(length(CAST(new.key AS BLOB)), 0) + coalesce(length(CAST(new.event AS BLOB)), 0))
    WHERE true
    ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
END;
--> statement-breakpoint
CREATE TRIGGER journeyRuns_weigh_deleted AFTER DELETE ON journeyRuns
BEGIN
  INSERT INTO storedBytes (appId, pool, bytes) SELECT old.appId, 'runs', -(360 + iif(substr(old.person, 1, 5) = 'user:', 2 * length(CAST(old.person AS BLOB)), 30)
      + coalesce(length(CAST(old.key AS BLOB)), 0) + coalesce(length(CAST(old.event AS BLOB)), 0))
    WHERE true
    ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
END;
--> statement-breakpoint
CREATE TRIGGER journeyVersions_weigh_inserted AFTER INSERT ON journeyVersions
BEGIN
  INSERT INTO storedBytes (appId, pool, bytes) SELECT new.appId, 'data', (6000 + length(CAST(new.definition AS BLOB)) + length(CAST(new.messages AS BLOB)) + 3 * length(CAST(new.listensTo AS BLOB)))
    WHERE true
    ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
END;
--> statement-breakpoint
CREATE TRIGGER journeyVersions_weigh_deleted AFTER DELETE ON journeyVersions
BEGIN
  INSERT INTO storedBytes (appId, pool, bytes) SELECT old.appId, 'data', -(6000 + length(CAST(old.definition AS BLOB)) + length(CAST(old.messages AS BLOB)) + 3 * length(CAST(old.listensTo AS BLOB)))
    WHERE true
    ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
END;
--> statement-breakpoint
CREATE TRIGGER journeyRuns_count_deleted AFTER DELETE ON journeyRuns
WHEN old.endedAt IS NULL
BEGIN
  UPDATE journeyCounts SET waiting = waiting - 1, exited = exited + 1
    WHERE appId = old.appId AND journeyId = old.journeyId AND version = old.version AND step = old.step;
  UPDATE journeys SET active = active - 1, exited = exited + 1 WHERE id = old.journeyId;
END;
--> statement-breakpoint
CREATE TRIGGER users_leave_journeys AFTER DELETE ON users
BEGIN
  DELETE FROM journeyRuns WHERE appId = old.appId AND person = 'user:' || old.id;
  DELETE FROM journeySignals WHERE appId = old.appId AND person = 'user:' || old.id;
END;
--> statement-breakpoint
CREATE TRIGGER subscriptions_leave_journeys AFTER DELETE ON subscriptions
BEGIN
  DELETE FROM journeyRuns WHERE appId = old.appId AND person = 'device:' || old.id;
  DELETE FROM journeySignals WHERE appId = old.appId AND person = 'device:' || old.id;
END;
--> statement-breakpoint
CREATE TRIGGER notifications_count_journey AFTER UPDATE OF sent, clicked ON notifications
WHEN new.kind = 'journey' AND (new.sent <> old.sent OR new.clicked <> old.clicked) AND new.source ->> 'test' IS NULL
BEGIN
  UPDATE journeyCounts SET sent = sent + new.sent - old.sent, clicked = clicked + new.clicked - old.clicked
    WHERE appId = new.appId AND journeyId = new.source ->> 'journeyId' AND version = new.source ->> 'version'
      AND step = new.source ->> 'step';
END;
--> statement-breakpoint
CREATE TABLE `conversions` (
	`notificationId` text NOT NULL,
	`variant` integer NOT NULL,
	`appId` text NOT NULL,
	`count` integer NOT NULL,
	`reachedGoal` integer NOT NULL,
	`value` text NOT NULL,
	PRIMARY KEY(`notificationId`, `variant`)
);
--> statement-breakpoint
CREATE INDEX `conversions_app` ON `conversions` (`appId`);--> statement-breakpoint
CREATE TABLE `dailyResults` (
	`appId` text NOT NULL,
	`dimension` text NOT NULL,
	`day` text NOT NULL,
	`key` text NOT NULL,
	`sent` integer NOT NULL,
	`clicked` integer NOT NULL,
	`conversions` integer NOT NULL,
	`value` text NOT NULL,
	PRIMARY KEY(`appId`, `dimension`, `day`, `key`)
);
--> statement-breakpoint
CREATE INDEX `dailyResults_age` ON `dailyResults` (`day`);--> statement-breakpoint
CREATE TABLE `reactions` (
	`notificationId` text NOT NULL,
	`action` text NOT NULL,
	`appId` text NOT NULL,
	`count` integer NOT NULL,
	PRIMARY KEY(`notificationId`, `action`)
);
--> statement-breakpoint
CREATE INDEX `reactions_app` ON `reactions` (`appId`);--> statement-breakpoint
CREATE TABLE `weeklyReports` (
	`appId` text NOT NULL,
	`memberId` text NOT NULL,
	`dueAt` integer NOT NULL,
	PRIMARY KEY(`appId`, `memberId`)
);
--> statement-breakpoint
CREATE INDEX `weeklyReports_due` ON `weeklyReports` (`dueAt`);
--> statement-breakpoint
ALTER TABLE `reminderGroups` ADD `pattern` text;--> statement-breakpoint
ALTER TABLE `reminders` ADD `pattern` text;--> statement-breakpoint
CREATE INDEX `reminders_segments` ON `reminders` (`appId`) WHERE instr(script -> '$.unless', '"segment"') > 0;--> statement-breakpoint
ALTER TABLE `schedules` ADD `pattern` text;--> statement-breakpoint
CREATE TRIGGER reminders_weigh_pattern_inserted AFTER INSERT ON reminders WHEN new.pattern IS NOT NULL
BEGIN
  INSERT INTO storedBytes (appId, pool, bytes) SELECT new.appId, 'data', 6 * length(new.pattern)
    WHERE new.pattern IS NOT NULL
    ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
END;
--> statement-breakpoint
CREATE TRIGGER reminders_weigh_pattern_updated AFTER UPDATE OF pattern ON reminders WHEN old.pattern IS NOT new.pattern
BEGIN
  INSERT INTO storedBytes (appId, pool, bytes) SELECT old.appId, 'data', -6 * length(old.pattern)
    WHERE old.pattern IS NOT NULL
    ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
  INSERT INTO storedBytes (appId, pool, bytes) SELECT new.appId, 'data', 6 * length(new.pattern)
    WHERE new.pattern IS NOT NULL
    ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
END;
--> statement-breakpoint
CREATE TRIGGER reminders_weigh_pattern_deleted AFTER DELETE ON reminders WHEN old.pattern IS NOT NULL
BEGIN
  INSERT INTO storedBytes (appId, pool, bytes) SELECT old.appId, 'data', -6 * length(old.pattern)
    WHERE old.pattern IS NOT NULL
    ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
END;
--> statement-breakpoint
CREATE TABLE `plans` (
	`label` text PRIMARY KEY NOT NULL,
	`name` text NOT NULL,
	`limits` text NOT NULL,
	`public` integer NOT NULL,
	`price` text,
	`stripePriceId` text
);
--> statement-breakpoint
CREATE TABLE `stripeCustomers` (
	`teamId` text PRIMARY KEY NOT NULL,
	`customerId` text NOT NULL,
	`status` text,
	`renewsAt` integer,
	`endsAt` integer,
	`checkedOut` integer DEFAULT true NOT NULL,
	`revision` integer DEFAULT 0 NOT NULL,
	`reconcileAt` integer NOT NULL
);
--> statement-breakpoint
CREATE UNIQUE INDEX `stripeCustomers_customer` ON `stripeCustomers` (`customerId`);--> statement-breakpoint
CREATE INDEX `stripeCustomers_reconcile` ON `stripeCustomers` (`reconcileAt`);--> statement-breakpoint
ALTER TABLE `teams` ADD `planSetByOperator` integer DEFAULT false NOT NULL;--> statement-breakpoint
ALTER TABLE `teams` ADD `limitOverrides` text;--> statement-breakpoint
ALTER TABLE `teamStates` ADD `limits` text;
--> statement-breakpoint
CREATE INDEX `notifications_segment` ON `notifications` (`appId`) WHERE dueAt IS NOT NULL AND instr(source, '"segment"');
--> statement-breakpoint
CREATE TABLE `serviceKeys` (
	`name` text PRIMARY KEY NOT NULL,
	`sealedKey` text NOT NULL
);
--> statement-breakpoint
CREATE TABLE `twoFactors` (
	`id` text PRIMARY KEY NOT NULL,
	`memberId` text NOT NULL,
	`secret` text NOT NULL,
	`backupCodes` text NOT NULL,
	`verified` integer,
	`failedVerificationCount` integer,
	`lockedUntil` integer,
	FOREIGN KEY (`memberId`) REFERENCES `members`(`id`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE UNIQUE INDEX `twoFactors_member` ON `twoFactors` (`memberId`);--> statement-breakpoint
ALTER TABLE `apiKeys` ADD `expiresAt` integer;--> statement-breakpoint
ALTER TABLE `members` ADD `twoFactorEnabled` integer DEFAULT false NOT NULL;
--> statement-breakpoint
CREATE TABLE `appAudit` (
	`teamId` text NOT NULL,
	`serial` integer NOT NULL,
	`action` text NOT NULL,
	`actorType` text NOT NULL,
	`actorId` text NOT NULL,
	`target` text NOT NULL,
	`detail` text,
	`ofApp` text,
	`createdAt` integer NOT NULL,
	PRIMARY KEY(`teamId`, `serial`)
);
--> statement-breakpoint
CREATE TABLE `operatorAlerts` (
	`kind` text PRIMARY KEY NOT NULL,
	`seenAt` integer NOT NULL,
	`mailAt` integer
);
--> statement-breakpoint
CREATE TABLE `teamAudit` (
	`teamId` text NOT NULL,
	`serial` integer NOT NULL,
	`action` text NOT NULL,
	`actorType` text NOT NULL,
	`actorId` text NOT NULL,
	`target` text NOT NULL,
	`detail` text,
	`ofApp` text,
	`createdAt` integer NOT NULL,
	PRIMARY KEY(`teamId`, `serial`)
);
--> statement-breakpoint
ALTER TABLE `teams` ADD `suspensionReason` text;--> statement-breakpoint
ALTER TABLE `cronRuns` ADD `watchedAt` integer DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE `teamStates` ADD `suspensionReason` text;
--> statement-breakpoint
DROP INDEX `storedBytes_large`;--> statement-breakpoint
CREATE INDEX `storedBytes_large` ON `storedBytes` (`pool`) WHERE pool IN ('logs', 'webhooks', 'outbox') AND bytes > 8000000;--> statement-breakpoint
CREATE TRIGGER formerDevices_weigh_inserted AFTER INSERT ON formerDevices
BEGIN
  INSERT INTO storedBytes (appId, pool, bytes) SELECT new.appId, 'data', (180 + 2 * length(CAST(new.userId AS BLOB)))
    WHERE true
    ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
END;
--> statement-breakpoint
CREATE TRIGGER formerDevices_weigh_deleted AFTER DELETE ON formerDevices
BEGIN
  INSERT INTO storedBytes (appId, pool, bytes) SELECT old.appId, 'data', -(180 + 2 * length(CAST(old.userId AS BLOB)))
    WHERE true
    ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
END;
--> statement-breakpoint
INSERT INTO storedBytes (appId, pool, bytes) SELECT appId, 'data', sum(180 + 2 * length(CAST(userId AS BLOB)))
  FROM formerDevices WHERE true GROUP BY appId
  ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
--> statement-breakpoint
CREATE TRIGGER journeySignals_weigh_inserted AFTER INSERT ON journeySignals
BEGIN
  INSERT INTO storedBytes (appId, pool, bytes) SELECT new.appId, 'signals', (200 + iif(substr(new.person, 1, 5) = 'user:', 2 * length(CAST(new.person AS BLOB)), 30) + coalesce(length(CAST(new.event AS BLOB)), 0))
    WHERE true
    ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
END;
--> statement-breakpoint
CREATE TRIGGER journeySignals_weigh_deleted AFTER DELETE ON journeySignals
BEGIN
  INSERT INTO storedBytes (appId, pool, bytes) SELECT old.appId, 'signals', -(200 + iif(substr(old.person, 1, 5) = 'user:', 2 * length(CAST(old.person AS BLOB)), 30) + coalesce(length(CAST(old.event AS BLOB)), 0))
    WHERE true
    ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
END;
--> statement-breakpoint
INSERT INTO storedBytes (appId, pool, bytes) SELECT appId, 'signals', sum(200 + iif(substr(person, 1, 5) = 'user:', 2 * length(CAST(person AS BLOB)), 30) + coalesce(length(CAST(event AS BLOB)), 0))
  FROM journeySignals WHERE true GROUP BY appId
  ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
--> statement-breakpoint
-- A waiting message is weighed without its attempts, so that a retry does not write to the meter.
CREATE TRIGGER webhookMessages_wait_inserted AFTER INSERT ON webhookMessages
BEGIN
  INSERT INTO storedBytes (appId, pool, bytes) SELECT new.appId, 'outbox', (500 + length(CAST(new.data AS BLOB)))
    WHERE new.dueAt IS NOT NULL
    ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
END;
--> statement-breakpoint
CREATE TRIGGER webhookMessages_wait_updated AFTER UPDATE OF dueAt, data ON webhookMessages
WHEN (old.dueAt IS NULL) <> (new.dueAt IS NULL) OR old.data IS NOT new.data
BEGIN
  INSERT INTO storedBytes (appId, pool, bytes) SELECT old.appId, 'outbox', -(500 + length(CAST(old.data AS BLOB)))
    WHERE old.dueAt IS NOT NULL
    ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
  INSERT INTO storedBytes (appId, pool, bytes) SELECT new.appId, 'outbox', (500 + length(CAST(new.data AS BLOB)))
    WHERE new.dueAt IS NOT NULL
    ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
END;
--> statement-breakpoint
CREATE TRIGGER webhookMessages_wait_deleted AFTER DELETE ON webhookMessages
BEGIN
  INSERT INTO storedBytes (appId, pool, bytes) SELECT old.appId, 'outbox', -(500 + length(CAST(old.data AS BLOB)))
    WHERE old.dueAt IS NOT NULL
    ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
END;
--> statement-breakpoint
INSERT INTO storedBytes (appId, pool, bytes) SELECT appId, 'outbox', sum(500 + length(CAST(data AS BLOB)))
  FROM webhookMessages WHERE dueAt IS NOT NULL GROUP BY appId
  ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
--> statement-breakpoint
ALTER TABLE `operatorSettings` ADD `site` text;
