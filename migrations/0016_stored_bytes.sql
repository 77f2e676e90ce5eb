CREATE TABLE `storedBytes` (
	`appId` text NOT NULL,
	`pool` text NOT NULL,
	`bytes` integer NOT NULL,
	PRIMARY KEY(`appId`, `pool`)
);
--> statement-breakpoint
CREATE INDEX `storedBytes_large` ON `storedBytes` (`pool`) WHERE pool IN ('logs', 'webhooks') AND bytes > 8000000;--> statement-breakpoint
ALTER TABLE `usage` ADD `eventKeys` integer DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE `eventKeys` ADD `brief` integer;--> statement-breakpoint
CREATE INDEX `eventKeys_brief` ON `eventKeys` (`createdAt`) WHERE brief;--> statement-breakpoint
ALTER TABLE `subscriptions` ADD `selfRegistered` integer;--> statement-breakpoint
CREATE INDEX `subscriptions_lapsed_visitor` ON `subscriptions` (`appId`,`updatedAt`) WHERE selfRegistered AND inactiveReason IS NOT NULL;--> statement-breakpoint
ALTER TABLE `databaseSizes` ADD `nearlyFull` integer DEFAULT false NOT NULL;--> statement-breakpoint
ALTER TABLE `serviceStates` ADD `seenAt` integer DEFAULT 0 NOT NULL;--> statement-breakpoint
CREATE INDEX `serviceStates_age` ON `serviceStates` (`seenAt`);--> statement-breakpoint
ALTER TABLE `cronRuns` ADD `nearlyFull` integer DEFAULT false NOT NULL;--> statement-breakpoint
ALTER TABLE `cronRuns` ADD `warnAt` integer;--> statement-breakpoint
CREATE INDEX `notifications_unpaid` ON `notifications` (`appId`,`finishedAt`) WHERE finishedAt IS NOT NULL AND 800 + coalesce(length(CAST(message AS BLOB)), 0) + 3 * length(CAST(source AS BLOB)) + iif(length(source) < 500, 0, 170 * (coalesce(json_array_length(source, '$.audience.userIds'), 0) + coalesce(json_array_length(source, '$.audience.exceptUserIds'), 0))) + (skipped + missed) * iif(message IS NULL, 600, 100) - 8192 * (planned - skipped - missed + entries) > 0;--> statement-breakpoint
CREATE INDEX `vapidTokens_expiry` ON `vapidTokens` (`expiresAt`);