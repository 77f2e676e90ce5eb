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
