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
