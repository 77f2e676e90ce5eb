CREATE TABLE `erasedHashes` (
	`appId` text NOT NULL,
	`hash` text NOT NULL,
	PRIMARY KEY(`appId`, `hash`)
);
--> statement-breakpoint
CREATE TABLE `erasureSecrets` (
	`appId` text PRIMARY KEY NOT NULL,
	`sealedSecret` text NOT NULL,
	`lastErasedAt` integer NOT NULL
);
--> statement-breakpoint
ALTER TABLE `schedules` ADD `exceptErased` text DEFAULT '[]' NOT NULL;--> statement-breakpoint
CREATE INDEX `webhookMessages_user` ON `webhookMessages` (`appId`,data ->> 'userId') WHERE data ->> 'userId' IS NOT NULL;--> statement-breakpoint
CREATE INDEX `webhookMessages_subscription` ON `webhookMessages` (`appId`,data ->> 'subscriptionId') WHERE data ->> 'subscriptionId' IS NOT NULL;