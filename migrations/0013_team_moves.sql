CREATE TABLE `moves` (
	`target` integer PRIMARY KEY NOT NULL,
	`source` integer NOT NULL,
	`teamId` text NOT NULL,
	`team` integer NOT NULL,
	`revision` integer DEFAULT 0 NOT NULL,
	`step` text DEFAULT 'copying' NOT NULL,
	`rows` integer DEFAULT 0 NOT NULL,
	`wakeCursor` text,
	`error` text,
	`startedAt` integer NOT NULL,
	`resumeAt` integer NOT NULL,
	`purgeAt` integer
);
--> statement-breakpoint
CREATE TABLE `moveChanges` (
	`seq` integer PRIMARY KEY AUTOINCREMENT NOT NULL,
	`team` integer NOT NULL,
	`tableName` text NOT NULL,
	`row` integer NOT NULL
);
--> statement-breakpoint
CREATE INDEX `moveChanges_team` ON `moveChanges` (`team`);--> statement-breakpoint
CREATE INDEX `moveChanges_row` ON `moveChanges` (`team`,`tableName`,`row`);--> statement-breakpoint
CREATE TABLE `arrivals` (
	`team` integer PRIMARY KEY NOT NULL,
	`revision` integer DEFAULT 0 NOT NULL,
	`step` text DEFAULT 'copying' NOT NULL,
	`tableIndex` integer DEFAULT 0 NOT NULL,
	`afterRow` integer DEFAULT 0 NOT NULL,
	`rows` integer DEFAULT 0 NOT NULL,
	`applied` integer DEFAULT 0 NOT NULL
);
