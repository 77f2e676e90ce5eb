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
