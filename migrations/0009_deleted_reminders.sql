ALTER TABLE `users` ADD `deletedReminders` integer DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE `users` ADD `deletedRemindersDay` text;