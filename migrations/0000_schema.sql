CREATE TABLE `credentials` (
	`id` text PRIMARY KEY NOT NULL,
	`memberId` text NOT NULL,
	`providerId` text NOT NULL,
	`accountId` text NOT NULL,
	`password` text,
	`accessToken` text,
	`refreshToken` text,
	`idToken` text,
	`accessTokenExpiresAt` integer,
	`refreshTokenExpiresAt` integer,
	`scope` text,
	`createdAt` integer NOT NULL,
	`updatedAt` integer NOT NULL,
	FOREIGN KEY (`memberId`) REFERENCES `members`(`id`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE UNIQUE INDEX `credentials_account` ON `credentials` (`providerId`,`accountId`);--> statement-breakpoint
CREATE INDEX `credentials_member` ON `credentials` (`memberId`);--> statement-breakpoint
CREATE TABLE `invitations` (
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
CREATE UNIQUE INDEX `invitations_token` ON `invitations` (`tokenHash`);--> statement-breakpoint
CREATE UNIQUE INDEX `invitations_team` ON `invitations` (`teamId`,`email`);--> statement-breakpoint
CREATE INDEX `invitations_expiry` ON `invitations` (`expiresAt`);--> statement-breakpoint
CREATE TABLE `limitWarnings` (
	`teamId` text NOT NULL,
	`meter` text NOT NULL,
	`month` text NOT NULL,
	`allowance` integer NOT NULL,
	`level` integer NOT NULL,
	`used` integer NOT NULL,
	`attempts` integer DEFAULT 0 NOT NULL,
	`dueAt` integer,
	PRIMARY KEY(`teamId`, `meter`, `month`, `allowance`, `level`),
	FOREIGN KEY (`teamId`) REFERENCES `teams`(`id`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE INDEX `limitWarnings_due` ON `limitWarnings` (`dueAt`) WHERE dueAt IS NOT NULL;--> statement-breakpoint
CREATE TABLE `logins` (
	`id` text PRIMARY KEY NOT NULL,
	`memberId` text NOT NULL,
	`token` text NOT NULL,
	`ipAddress` text,
	`userAgent` text,
	`expiresAt` integer NOT NULL,
	`createdAt` integer NOT NULL,
	`updatedAt` integer NOT NULL,
	FOREIGN KEY (`memberId`) REFERENCES `members`(`id`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE UNIQUE INDEX `logins_token` ON `logins` (`token`);--> statement-breakpoint
CREATE INDEX `logins_member` ON `logins` (`memberId`);--> statement-breakpoint
CREATE INDEX `logins_expiry` ON `logins` (`expiresAt`);--> statement-breakpoint
CREATE TABLE `mailCounts` (
	`key` text PRIMARY KEY NOT NULL,
	`count` integer NOT NULL,
	`expiresAt` integer NOT NULL
);
--> statement-breakpoint
CREATE INDEX `mailCounts_expiry` ON `mailCounts` (`expiresAt`);--> statement-breakpoint
CREATE TABLE `members` (
	`id` text PRIMARY KEY NOT NULL,
	`name` text NOT NULL,
	`email` text NOT NULL,
	`emailVerified` integer DEFAULT false NOT NULL,
	`image` text,
	`operator` integer DEFAULT false NOT NULL,
	`createdAt` integer NOT NULL,
	`updatedAt` integer NOT NULL
);
--> statement-breakpoint
CREATE UNIQUE INDEX `members_email` ON `members` (`email`);--> statement-breakpoint
CREATE TABLE `memberships` (
	`teamId` text NOT NULL,
	`memberId` text NOT NULL,
	`role` text NOT NULL,
	`joinedAt` integer NOT NULL,
	PRIMARY KEY(`teamId`, `memberId`),
	FOREIGN KEY (`teamId`) REFERENCES `teams`(`id`) ON UPDATE no action ON DELETE no action,
	FOREIGN KEY (`memberId`) REFERENCES `members`(`id`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE INDEX `memberships_member` ON `memberships` (`memberId`);--> statement-breakpoint
CREATE TABLE `oneTimeTokens` (
	`id` text PRIMARY KEY NOT NULL,
	`identifier` text NOT NULL,
	`value` text NOT NULL,
	`expiresAt` integer NOT NULL,
	`createdAt` integer NOT NULL,
	`updatedAt` integer NOT NULL
);
--> statement-breakpoint
CREATE INDEX `oneTimeTokens_identifier` ON `oneTimeTokens` (`identifier`);--> statement-breakpoint
CREATE INDEX `oneTimeTokens_expiry` ON `oneTimeTokens` (`expiresAt`);--> statement-breakpoint
CREATE TABLE `operatorSettings` (
	`id` integer PRIMARY KEY NOT NULL,
	`signUpOpen` integer NOT NULL,
	`requireVerifiedEmail` integer NOT NULL
);
--> statement-breakpoint
CREATE TABLE `appZones` (
	`appId` text NOT NULL,
	`timezone` text NOT NULL,
	PRIMARY KEY(`appId`, `timezone`)
);
--> statement-breakpoint
CREATE TABLE `audienceCounts` (
	`appId` text NOT NULL,
	`vapidKeyId` text NOT NULL,
	`service` text NOT NULL,
	`active` integer NOT NULL,
	PRIMARY KEY(`appId`, `vapidKeyId`, `service`)
);
--> statement-breakpoint
CREATE TABLE `subscriptionLabels` (
	`appId` text NOT NULL,
	`label` text NOT NULL,
	`subscriptionId` integer NOT NULL,
	PRIMARY KEY(`appId`, `label`, `subscriptionId`)
);
--> statement-breakpoint
CREATE INDEX `subscriptionLabels_subscription` ON `subscriptionLabels` (`subscriptionId`);--> statement-breakpoint
CREATE TABLE `subscriptions` (
	`id` integer PRIMARY KEY AUTOINCREMENT NOT NULL,
	`appId` text NOT NULL,
	`channel` text NOT NULL,
	`service` text NOT NULL,
	`endpoint` text NOT NULL,
	`p256dh` text,
	`auth` text,
	`vapidKeyId` text,
	`format` text DEFAULT 'declarative' NOT NULL,
	`deviceId` text,
	`userId` text,
	`timezone` text,
	`locale` text,
	`tags` text DEFAULT '[]' NOT NULL,
	`topics` text DEFAULT '[]' NOT NULL,
	`preferences` text DEFAULT '{}' NOT NULL,
	`inactiveReason` text,
	`failureStreak` integer DEFAULT 0 NOT NULL,
	`revision` integer DEFAULT 0 NOT NULL,
	`createdAt` integer NOT NULL,
	`updatedAt` integer NOT NULL
);
--> statement-breakpoint
CREATE INDEX `subscriptions_app` ON `subscriptions` (`appId`);--> statement-breakpoint
CREATE UNIQUE INDEX `subscriptions_endpoint` ON `subscriptions` (`appId`,`endpoint`);--> statement-breakpoint
CREATE UNIQUE INDEX `subscriptions_device` ON `subscriptions` (`appId`,`deviceId`) WHERE deviceId IS NOT NULL AND inactiveReason IS NULL;--> statement-breakpoint
CREATE INDEX `subscriptions_former_device` ON `subscriptions` (`appId`,`deviceId`) WHERE deviceId IS NOT NULL AND inactiveReason IS NOT NULL;--> statement-breakpoint
CREATE INDEX `subscriptions_user` ON `subscriptions` (`appId`,`userId`) WHERE userId IS NOT NULL;--> statement-breakpoint
CREATE INDEX `subscriptions_inactive` ON `subscriptions` (`updatedAt`) WHERE inactiveReason IS NOT NULL AND (inactiveReason <> 'unsubscribed' OR format = 'declarative');--> statement-breakpoint
CREATE TABLE `userTags` (
	`appId` text NOT NULL,
	`tag` text NOT NULL,
	`userId` text NOT NULL,
	PRIMARY KEY(`appId`, `tag`, `userId`)
);
--> statement-breakpoint
CREATE TABLE `users` (
	`appId` text NOT NULL,
	`id` text NOT NULL,
	`timezone` text,
	`locale` text,
	`deviceTimezone` text,
	`deviceLocale` text,
	`tags` text DEFAULT '[]' NOT NULL,
	`preferences` text DEFAULT '{}' NOT NULL,
	`unread` integer DEFAULT 0 NOT NULL,
	`appliedRule` integer DEFAULT 0 NOT NULL,
	`revision` integer DEFAULT 0 NOT NULL,
	`createdAt` integer NOT NULL,
	PRIMARY KEY(`appId`, `id`)
);
--> statement-breakpoint
CREATE TABLE `batches` (
	`id` integer PRIMARY KEY AUTOINCREMENT NOT NULL,
	`notificationId` text NOT NULL,
	`appId` text NOT NULL,
	`firstSubscriptionId` integer NOT NULL,
	`lastSubscriptionId` integer NOT NULL,
	`span` integer NOT NULL,
	`queue` text NOT NULL,
	`dueAt` integer,
	`sweepAt` integer,
	`sweeps` integer DEFAULT 0 NOT NULL,
	`leaseToken` text,
	`leaseUntil` integer DEFAULT 0 NOT NULL,
	`rescues` integer DEFAULT 0 NOT NULL,
	`createdAt` integer NOT NULL,
	`displayed` text DEFAULT '[]' NOT NULL,
	`clicked` text DEFAULT '[]' NOT NULL,
	`deliveries` text NOT NULL,
	`messages` text
);
--> statement-breakpoint
CREATE INDEX `batches_notification` ON `batches` (`notificationId`);--> statement-breakpoint
CREATE INDEX `batches_range` ON `batches` (`appId`,`span`,`firstSubscriptionId`);--> statement-breakpoint
CREATE INDEX `batches_sweep` ON `batches` (`sweepAt`) WHERE sweepAt IS NOT NULL;--> statement-breakpoint
CREATE TABLE `deadLetters` (
	`id` text PRIMARY KEY NOT NULL,
	`appId` text NOT NULL,
	`notificationId` text NOT NULL,
	`batchId` integer NOT NULL,
	`slots` text NOT NULL,
	`reason` text NOT NULL,
	`createdAt` integer NOT NULL,
	`replayedAt` integer
);
--> statement-breakpoint
CREATE INDEX `deadLetters_app` ON `deadLetters` (`appId`,`replayedAt`,`id`);--> statement-breakpoint
CREATE INDEX `deadLetters_notification` ON `deadLetters` (`notificationId`);--> statement-breakpoint
CREATE TABLE `eventKeys` (
	`appId` text NOT NULL,
	`recipient` text NOT NULL,
	`eventKey` text NOT NULL,
	`notificationId` text NOT NULL,
	`createdAt` integer NOT NULL,
	PRIMARY KEY(`appId`, `recipient`, `eventKey`)
);
--> statement-breakpoint
CREATE INDEX `eventKeys_age` ON `eventKeys` (`createdAt`);--> statement-breakpoint
CREATE TABLE `notifications` (
	`id` text PRIMARY KEY NOT NULL,
	`appId` text NOT NULL,
	`teamId` text NOT NULL,
	`kind` text NOT NULL,
	`audience` text NOT NULL,
	`idempotencyKey` text,
	`requestHash` text,
	`answer` text,
	`occurrence` text,
	`startAt` integer NOT NULL,
	`queue` text NOT NULL,
	`dueAt` integer,
	`sweepAt` integer,
	`sweeps` integer DEFAULT 0 NOT NULL,
	`cursor` text,
	`revision` integer DEFAULT 0 NOT NULL,
	`month` text,
	`sendCredit` integer DEFAULT 0 NOT NULL,
	`entryCredit` integer DEFAULT 0 NOT NULL,
	`expected` integer DEFAULT 0 NOT NULL,
	`planned` integer DEFAULT 0 NOT NULL,
	`sent` integer DEFAULT 0 NOT NULL,
	`failed` integer DEFAULT 0 NOT NULL,
	`gone` integer DEFAULT 0 NOT NULL,
	`skipped` integer DEFAULT 0 NOT NULL,
	`missed` integer DEFAULT 0 NOT NULL,
	`displayed` integer DEFAULT 0 NOT NULL,
	`clicked` integer DEFAULT 0 NOT NULL,
	`entries` integer DEFAULT 0 NOT NULL,
	`entriesOverLimit` integer DEFAULT 0 NOT NULL,
	`createdAt` integer NOT NULL,
	`canceledAt` integer,
	`finishedAt` integer,
	`message` text,
	`source` text NOT NULL
);
--> statement-breakpoint
CREATE INDEX `notifications_app` ON `notifications` (`appId`,`id`);--> statement-breakpoint
CREATE INDEX `notifications_finished` ON `notifications` (`finishedAt`,`appId`,`id`);--> statement-breakpoint
CREATE INDEX `notifications_sweep` ON `notifications` (`sweepAt`) WHERE sweepAt IS NOT NULL;--> statement-breakpoint
CREATE UNIQUE INDEX `notifications_idempotency` ON `notifications` (`appId`,`idempotencyKey`) WHERE idempotencyKey IS NOT NULL;--> statement-breakpoint
CREATE UNIQUE INDEX `notifications_occurrence` ON `notifications` (`appId`,`occurrence`) WHERE occurrence IS NOT NULL;--> statement-breakpoint
CREATE TABLE `serviceStates` (
	`appId` text NOT NULL,
	`origin` text NOT NULL,
	`holdUntil` integer DEFAULT 0 NOT NULL,
	`holdReason` text,
	`throttled` text DEFAULT '[]' NOT NULL,
	`throttledUntil` integer DEFAULT 0 NOT NULL,
	`failing` text DEFAULT '[]' NOT NULL,
	PRIMARY KEY(`appId`, `origin`)
);
--> statement-breakpoint
CREATE TABLE `vapidTokens` (
	`appId` text NOT NULL,
	`vapidKeyId` text NOT NULL,
	`origin` text NOT NULL,
	`subject` text NOT NULL,
	`sealedAuthorization` text NOT NULL,
	`expiresAt` integer NOT NULL,
	PRIMARY KEY(`appId`, `vapidKeyId`, `origin`)
);
--> statement-breakpoint
CREATE TABLE `expoPace` (
	`appId` text PRIMARY KEY NOT NULL,
	`bookedUntil` integer NOT NULL,
	`queuedUntil` integer NOT NULL
);
--> statement-breakpoint
CREATE TABLE `entryResources` (
	`appId` text NOT NULL,
	`userId` text NOT NULL,
	`resource` text NOT NULL,
	`entryId` integer NOT NULL,
	PRIMARY KEY(`appId`, `userId`, `resource`, `entryId`)
);
--> statement-breakpoint
CREATE INDEX `entryResources_entry` ON `entryResources` (`entryId`);--> statement-breakpoint
CREATE TABLE `inboxContents` (
	`id` text PRIMARY KEY NOT NULL,
	`appId` text NOT NULL,
	`notificationId` text NOT NULL,
	`category` text,
	`resources` text NOT NULL,
	`createdAt` integer NOT NULL,
	`content` text NOT NULL
);
--> statement-breakpoint
CREATE INDEX `inboxContents_age` ON `inboxContents` (`appId`,`createdAt`);--> statement-breakpoint
CREATE TABLE `inboxEntries` (
	`id` integer PRIMARY KEY AUTOINCREMENT NOT NULL,
	`appId` text NOT NULL,
	`userId` text NOT NULL,
	`contentId` text NOT NULL,
	`hidden` integer DEFAULT false NOT NULL,
	`archived` integer DEFAULT false NOT NULL,
	`createdAt` integer NOT NULL,
	`readAt` integer
);
--> statement-breakpoint
CREATE INDEX `inboxEntries_user` ON `inboxEntries` (`appId`,`userId`,`hidden`,`archived`);--> statement-breakpoint
CREATE UNIQUE INDEX `inboxEntries_content` ON `inboxEntries` (`contentId`,`userId`);--> statement-breakpoint
CREATE TABLE `resourceResolutions` (
	`appId` text NOT NULL,
	`resource` text NOT NULL,
	`resolvedAt` integer NOT NULL,
	PRIMARY KEY(`appId`, `resource`)
);
--> statement-breakpoint
CREATE INDEX `resourceResolutions_age` ON `resourceResolutions` (`resolvedAt`);--> statement-breakpoint
CREATE TABLE `resourceRules` (
	`id` integer PRIMARY KEY AUTOINCREMENT NOT NULL,
	`appId` text NOT NULL,
	`resource` text NOT NULL,
	`userId` text NOT NULL,
	`revoked` integer NOT NULL
);
--> statement-breakpoint
CREATE UNIQUE INDEX `resourceRules_resource` ON `resourceRules` (`appId`,`resource`,`userId`);--> statement-breakpoint
CREATE INDEX `resourceRules_user` ON `resourceRules` (`appId`,`userId`);--> statement-breakpoint
CREATE TABLE `cronRuns` (
	`id` integer PRIMARY KEY NOT NULL,
	`at` integer NOT NULL
);
--> statement-breakpoint
CREATE TABLE `guards` (
	`id` integer PRIMARY KEY NOT NULL,
	CONSTRAINT "guard_failed" CHECK(0)
);
--> statement-breakpoint
CREATE TABLE `reminders` (
	`id` integer PRIMARY KEY AUTOINCREMENT NOT NULL,
	`appId` text NOT NULL,
	`label` text NOT NULL,
	`time` text NOT NULL,
	`days` text NOT NULL,
	`timezone` text,
	`revision` integer DEFAULT 0 NOT NULL,
	`script` text NOT NULL,
	`userId` text NOT NULL,
	`zone` text NOT NULL,
	`nextAt` integer NOT NULL,
	`nextDate` text NOT NULL,
	`lastDate` text,
	`skippedUntil` integer DEFAULT 0 NOT NULL
);
--> statement-breakpoint
CREATE UNIQUE INDEX `reminders_label` ON `reminders` (`appId`,`userId`,`label`);--> statement-breakpoint
CREATE INDEX `reminders_due` ON `reminders` (`nextAt`,`appId`);--> statement-breakpoint
CREATE TABLE `schedules` (
	`id` integer PRIMARY KEY AUTOINCREMENT NOT NULL,
	`appId` text NOT NULL,
	`label` text NOT NULL,
	`time` text NOT NULL,
	`days` text NOT NULL,
	`timezone` text,
	`revision` integer DEFAULT 0 NOT NULL,
	`script` text NOT NULL,
	`audience` text NOT NULL,
	`nextDate` text NOT NULL,
	`nextAt` integer NOT NULL,
	`updatedAt` integer NOT NULL
);
--> statement-breakpoint
CREATE UNIQUE INDEX `schedules_label` ON `schedules` (`appId`,`label`);--> statement-breakpoint
CREATE INDEX `schedules_due` ON `schedules` (`nextAt`);--> statement-breakpoint
CREATE TABLE `dailyCounts` (
	`appId` text NOT NULL,
	`metric` text NOT NULL,
	`day` text NOT NULL,
	`reason` text NOT NULL,
	`count` integer NOT NULL,
	PRIMARY KEY(`appId`, `metric`, `day`, `reason`)
);
--> statement-breakpoint
CREATE TABLE `apiKeys` (
	`id` text PRIMARY KEY NOT NULL,
	`appId` text NOT NULL,
	`name` text NOT NULL,
	`scope` text NOT NULL,
	`hash` text NOT NULL,
	`sealedDigest` text NOT NULL,
	`hint` text NOT NULL,
	`createdAt` integer NOT NULL,
	`lastUsedAt` integer,
	FOREIGN KEY (`appId`) REFERENCES `apps`(`id`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE UNIQUE INDEX `apiKeys_hash` ON `apiKeys` (`hash`);--> statement-breakpoint
CREATE INDEX `apiKeys_app` ON `apiKeys` (`appId`);--> statement-breakpoint
CREATE TABLE `apps` (
	`id` text PRIMARY KEY NOT NULL,
	`teamId` text NOT NULL,
	`name` text NOT NULL,
	`siteUrl` text NOT NULL,
	`settings` text DEFAULT '{}' NOT NULL,
	`sealedIdentitySecret` text NOT NULL,
	`sealedExpoAccessToken` text,
	`vapidKeyId` text NOT NULL,
	`userCount` integer DEFAULT 0 NOT NULL,
	`inboxPruneAt` integer NOT NULL,
	`createdAt` integer NOT NULL,
	`deletedAt` integer,
	FOREIGN KEY (`teamId`) REFERENCES `teams`(`id`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE INDEX `apps_team` ON `apps` (`teamId`);--> statement-breakpoint
CREATE INDEX `apps_inbox_prune` ON `apps` (`inboxPruneAt`);--> statement-breakpoint
CREATE INDEX `apps_deleted` ON `apps` (`deletedAt`) WHERE deletedAt IS NOT NULL;--> statement-breakpoint
CREATE TABLE `teams` (
	`id` text PRIMARY KEY NOT NULL,
	`name` text NOT NULL,
	`plan` text DEFAULT 'free' NOT NULL,
	`suspendedAt` integer,
	`createdAt` integer NOT NULL
);
--> statement-breakpoint
CREATE TABLE `usage` (
	`teamId` text NOT NULL,
	`month` text NOT NULL,
	`sends` integer DEFAULT 0 NOT NULL,
	`inboxEntries` integer DEFAULT 0 NOT NULL,
	PRIMARY KEY(`teamId`, `month`),
	FOREIGN KEY (`teamId`) REFERENCES `teams`(`id`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE TABLE `vapidKeys` (
	`id` text PRIMARY KEY NOT NULL,
	`appId` text NOT NULL,
	`publicKey` text NOT NULL,
	`sealedPrivateKey` text NOT NULL,
	`importedAt` integer,
	`createdAt` integer NOT NULL,
	FOREIGN KEY (`appId`) REFERENCES `apps`(`id`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE UNIQUE INDEX `vapidKeys_app` ON `vapidKeys` (`appId`,`publicKey`);--> statement-breakpoint
CREATE TABLE `webhookMessages` (
	`id` text PRIMARY KEY NOT NULL,
	`appId` text NOT NULL,
	`webhookId` text NOT NULL,
	`type` text NOT NULL,
	`once` text,
	`status` text DEFAULT 'pending' NOT NULL,
	`failures` integer DEFAULT 0 NOT NULL,
	`queue` text NOT NULL,
	`dueAt` integer,
	`sweepAt` integer,
	`sweeps` integer DEFAULT 0 NOT NULL,
	`leaseUntil` integer DEFAULT 0 NOT NULL,
	`createdAt` integer NOT NULL,
	`attempts` text DEFAULT '[]' NOT NULL,
	`data` text NOT NULL
);
--> statement-breakpoint
CREATE INDEX `webhookMessages_webhook` ON `webhookMessages` (`appId`,`webhookId`,`id`);--> statement-breakpoint
CREATE INDEX `webhookMessages_age` ON `webhookMessages` (`createdAt`);--> statement-breakpoint
CREATE INDEX `webhookMessages_sweep` ON `webhookMessages` (`sweepAt`) WHERE sweepAt IS NOT NULL;--> statement-breakpoint
CREATE UNIQUE INDEX `webhookMessages_once` ON `webhookMessages` (`webhookId`,`once`) WHERE once IS NOT NULL;--> statement-breakpoint
CREATE TABLE `webhooks` (
	`id` text PRIMARY KEY NOT NULL,
	`appId` text NOT NULL,
	`url` text NOT NULL,
	`events` text NOT NULL,
	`sealedSecret` text NOT NULL,
	`disabledReason` text,
	`failingSince` integer,
	`createdAt` integer NOT NULL
);
--> statement-breakpoint
CREATE INDEX `webhooks_app` ON `webhooks` (`appId`);