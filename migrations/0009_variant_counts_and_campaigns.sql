CREATE TABLE `variantCounts` (
	`notificationId` text NOT NULL,
	`variant` integer NOT NULL,
	`appId` text NOT NULL,
	`pending` integer DEFAULT 0 NOT NULL,
	`sent` integer DEFAULT 0 NOT NULL,
	`failed` integer DEFAULT 0 NOT NULL,
	`gone` integer DEFAULT 0 NOT NULL,
	`skipped` integer DEFAULT 0 NOT NULL,
	`missed` integer DEFAULT 0 NOT NULL,
	`displayed` integer DEFAULT 0 NOT NULL,
	`clicked` integer DEFAULT 0 NOT NULL,
	PRIMARY KEY(`notificationId`, `variant`)
);
--> statement-breakpoint
CREATE INDEX `variantCounts_app` ON `variantCounts` (`appId`);--> statement-breakpoint
CREATE INDEX `notifications_campaign` ON `notifications` (`appId`,message ->> '$.campaign',`id`) WHERE message ->> '$.campaign' IS NOT NULL;