CREATE TABLE `conversions` (
	`notificationId` text NOT NULL,
	`variant` integer NOT NULL,
	`appId` text NOT NULL,
	`count` integer NOT NULL,
	`reachedGoal` integer NOT NULL,
	`value` text NOT NULL,
	PRIMARY KEY(`notificationId`, `variant`)
);
--> statement-breakpoint
CREATE INDEX `conversions_app` ON `conversions` (`appId`);--> statement-breakpoint
CREATE TABLE `dailyResults` (
	`appId` text NOT NULL,
	`dimension` text NOT NULL,
	`day` text NOT NULL,
	`key` text NOT NULL,
	`sent` integer NOT NULL,
	`clicked` integer NOT NULL,
	`conversions` integer NOT NULL,
	`value` text NOT NULL,
	PRIMARY KEY(`appId`, `dimension`, `day`, `key`)
);
--> statement-breakpoint
CREATE INDEX `dailyResults_age` ON `dailyResults` (`day`);--> statement-breakpoint
CREATE TABLE `reactions` (
	`notificationId` text NOT NULL,
	`action` text NOT NULL,
	`appId` text NOT NULL,
	`count` integer NOT NULL,
	PRIMARY KEY(`notificationId`, `action`)
);
--> statement-breakpoint
CREATE INDEX `reactions_app` ON `reactions` (`appId`);--> statement-breakpoint
CREATE TABLE `weeklyReports` (
	`appId` text NOT NULL,
	`memberId` text NOT NULL,
	`dueAt` integer NOT NULL,
	PRIMARY KEY(`appId`, `memberId`)
);
--> statement-breakpoint
CREATE INDEX `weeklyReports_due` ON `weeklyReports` (`dueAt`);