-- A team becomes two rows: `teams` among the control tables, and `teamStates` beside its data. Renaming the table takes
-- the foreign keys of the team's data along, so only the two small control tables that pointed to it are rebuilt.
ALTER TABLE `teams` RENAME TO `teamStates`;--> statement-breakpoint
CREATE TABLE `teams` (
	`number` integer PRIMARY KEY AUTOINCREMENT NOT NULL,
	`id` text NOT NULL,
	`name` text NOT NULL,
	`plan` text DEFAULT 'free' NOT NULL,
	`suspendedAt` integer,
	`version` integer DEFAULT 1 NOT NULL,
	`syncedVersion` integer DEFAULT 0 NOT NULL,
	`database` integer DEFAULT 1 NOT NULL,
	`movingTo` integer,
	`createdAt` integer NOT NULL
);
--> statement-breakpoint
CREATE UNIQUE INDEX `teams_id` ON `teams` (`id`);--> statement-breakpoint
CREATE INDEX `teams_database` ON `teams` (`database`);--> statement-breakpoint
CREATE INDEX `teams_unsynced` ON `teams` (`number`) WHERE "teams"."syncedVersion" < "teams"."version";--> statement-breakpoint
INSERT INTO `teams` (`id`, `name`, `plan`, `suspendedAt`, `syncedVersion`, `createdAt`)
	SELECT `id`, `name`, `plan`, `suspendedAt`, 1, `createdAt` FROM `teamStates` ORDER BY `id`;--> statement-breakpoint
ALTER TABLE `teamStates` DROP COLUMN `name`;--> statement-breakpoint
ALTER TABLE `teamStates` DROP COLUMN `createdAt`;--> statement-breakpoint
ALTER TABLE `teamStates` ADD `number` integer DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE `teamStates` ADD `version` integer DEFAULT 1 NOT NULL;--> statement-breakpoint
ALTER TABLE `teamStates` ADD `fenced` integer DEFAULT false NOT NULL;--> statement-breakpoint
ALTER TABLE `teamStates` ADD `movedTo` integer;--> statement-breakpoint
UPDATE `teamStates` SET `number` = (SELECT `number` FROM `teams` WHERE `teams`.`id` = `teamStates`.`id`);--> statement-breakpoint
CREATE UNIQUE INDEX `teamStates_number` ON `teamStates` (`number`);--> statement-breakpoint
CREATE TABLE `__new_memberships` (
	`teamId` text NOT NULL,
	`memberId` text NOT NULL,
	`role` text NOT NULL,
	`joinedAt` integer NOT NULL,
	PRIMARY KEY(`teamId`, `memberId`),
	FOREIGN KEY (`teamId`) REFERENCES `teams`(`id`) ON UPDATE no action ON DELETE no action,
	FOREIGN KEY (`memberId`) REFERENCES `members`(`id`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
INSERT INTO `__new_memberships` SELECT * FROM `memberships`;--> statement-breakpoint
DROP TABLE `memberships`;--> statement-breakpoint
ALTER TABLE `__new_memberships` RENAME TO `memberships`;--> statement-breakpoint
CREATE INDEX `memberships_member` ON `memberships` (`memberId`);--> statement-breakpoint
CREATE TABLE `__new_invitations` (
	`id` text PRIMARY KEY NOT NULL,
	`teamId` text NOT NULL,
	`email` text NOT NULL,
	`role` text NOT NULL,
	`invitedBy` text NOT NULL,
	`tokenHash` text NOT NULL,
	`createdAt` integer NOT NULL,
	`expiresAt` integer NOT NULL,
	FOREIGN KEY (`teamId`) REFERENCES `teams`(`id`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
INSERT INTO `__new_invitations` SELECT * FROM `invitations`;--> statement-breakpoint
DROP TABLE `invitations`;--> statement-breakpoint
ALTER TABLE `__new_invitations` RENAME TO `invitations`;--> statement-breakpoint
CREATE UNIQUE INDEX `invitations_token` ON `invitations` (`tokenHash`);--> statement-breakpoint
CREATE UNIQUE INDEX `invitations_team` ON `invitations` (`teamId`,`email`);--> statement-breakpoint
CREATE INDEX `invitations_expiry` ON `invitations` (`expiresAt`);--> statement-breakpoint
CREATE TABLE `directory` (
	`entry` text PRIMARY KEY NOT NULL,
	`teamId` text NOT NULL,
	FOREIGN KEY (`teamId`) REFERENCES `teams`(`id`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE INDEX `directory_team` ON `directory` (`teamId`);--> statement-breakpoint
CREATE TABLE `usedDatabases` (
	`id` integer PRIMARY KEY NOT NULL,
	`dedicated` integer NOT NULL
);
--> statement-breakpoint
CREATE TABLE `databaseSizes` (
	`database` integer NOT NULL,
	`day` text NOT NULL,
	`bytes` integer NOT NULL,
	PRIMARY KEY(`database`, `day`)
);
--> statement-breakpoint
ALTER TABLE `cronRuns` ADD `sizeReportedAt` integer DEFAULT 0 NOT NULL;
