CREATE TABLE `serviceKeys` (
	`name` text PRIMARY KEY NOT NULL,
	`sealedKey` text NOT NULL
);
--> statement-breakpoint
CREATE TABLE `twoFactors` (
	`id` text PRIMARY KEY NOT NULL,
	`memberId` text NOT NULL,
	`secret` text NOT NULL,
	`backupCodes` text NOT NULL,
	`verified` integer,
	`failedVerificationCount` integer,
	`lockedUntil` integer,
	FOREIGN KEY (`memberId`) REFERENCES `members`(`id`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE UNIQUE INDEX `twoFactors_member` ON `twoFactors` (`memberId`);--> statement-breakpoint
ALTER TABLE `apiKeys` ADD `expiresAt` integer;--> statement-breakpoint
ALTER TABLE `members` ADD `twoFactorEnabled` integer DEFAULT false NOT NULL;