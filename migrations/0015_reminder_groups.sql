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
