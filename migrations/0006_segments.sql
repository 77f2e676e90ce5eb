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
