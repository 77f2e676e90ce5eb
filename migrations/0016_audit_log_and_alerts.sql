CREATE TABLE `appAudit` (
	`teamId` text NOT NULL,
	`serial` integer NOT NULL,
	`action` text NOT NULL,
	`actorType` text NOT NULL,
	`actorId` text NOT NULL,
	`target` text NOT NULL,
	`detail` text,
	`ofApp` text,
	`createdAt` integer NOT NULL,
	PRIMARY KEY(`teamId`, `serial`)
);
--> statement-breakpoint
CREATE TABLE `operatorAlerts` (
	`kind` text PRIMARY KEY NOT NULL,
	`seenAt` integer NOT NULL,
	`mailAt` integer
);
--> statement-breakpoint
CREATE TABLE `teamAudit` (
	`teamId` text NOT NULL,
	`serial` integer NOT NULL,
	`action` text NOT NULL,
	`actorType` text NOT NULL,
	`actorId` text NOT NULL,
	`target` text NOT NULL,
	`detail` text,
	`ofApp` text,
	`createdAt` integer NOT NULL,
	PRIMARY KEY(`teamId`, `serial`)
);
--> statement-breakpoint
ALTER TABLE `teams` ADD `suspensionReason` text;--> statement-breakpoint
ALTER TABLE `cronRuns` ADD `watchedAt` integer DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE `teamStates` ADD `suspensionReason` text;