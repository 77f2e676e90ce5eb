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
