ALTER TABLE `teams` ADD `deletedAt` integer;--> statement-breakpoint
CREATE INDEX `teams_deleted` ON `teams` (`deletedAt`) WHERE "teams"."deletedAt" is not null;--> statement-breakpoint
CREATE INDEX `invitations_email` ON `invitations` (`email`);