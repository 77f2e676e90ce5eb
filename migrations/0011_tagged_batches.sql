CREATE TABLE `taggedBatches` (
	`appId` text NOT NULL,
	`tagHash` text NOT NULL,
	`subscriptionId` integer NOT NULL,
	`startAt` integer NOT NULL,
	`batchId` integer NOT NULL,
	PRIMARY KEY(`appId`, `tagHash`, `subscriptionId`, `startAt`, `batchId`)
);
--> statement-breakpoint
CREATE INDEX `taggedBatches_batch` ON `taggedBatches` (`batchId`);