CREATE TABLE `formerDevices` (
	`appId` text NOT NULL,
	`userId` text NOT NULL,
	`subscriptionId` integer NOT NULL,
	`leftAt` integer NOT NULL,
	`neededAt` integer NOT NULL,
	PRIMARY KEY(`appId`, `userId`, `subscriptionId`)
);
--> statement-breakpoint
CREATE INDEX `formerDevices_subscription` ON `formerDevices` (`subscriptionId`);--> statement-breakpoint
CREATE INDEX `formerDevices_age` ON `formerDevices` (`neededAt`);--> statement-breakpoint
CREATE TABLE `namedRecipients` (
	`appId` text NOT NULL,
	`recipient` text NOT NULL,
	`notificationId` text NOT NULL,
	PRIMARY KEY(`appId`, `recipient`, `notificationId`)
);
--> statement-breakpoint
CREATE INDEX `namedRecipients_notification` ON `namedRecipients` (`notificationId`);--> statement-breakpoint
CREATE INDEX `notifications_for_many` ON `notifications` (`appId`,`id`) WHERE (kind <> 'send' OR coalesce(json_array_length(source, '$.audience.userIds'), json_array_length(source, '$.audience.endpoints'), 2) > 1);