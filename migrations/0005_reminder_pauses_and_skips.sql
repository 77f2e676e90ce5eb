ALTER TABLE `reminders` ADD `enabled` integer DEFAULT true NOT NULL;--> statement-breakpoint
ALTER TABLE `reminders` ADD `skippedDates` text DEFAULT '[]' NOT NULL;--> statement-breakpoint
ALTER TABLE `reminders` ADD `repeatDate` text;--> statement-breakpoint
ALTER TABLE `reminders` ADD `repeats` integer DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE `reminders` ADD `minRevision` integer DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE `schedules` ADD `enabled` integer DEFAULT true NOT NULL;