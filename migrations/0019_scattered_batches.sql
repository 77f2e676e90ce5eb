CREATE INDEX `batches_scattered` ON `batches` (`appId`) WHERE span = 0;--> statement-breakpoint
CREATE INDEX `batches_scattered_last` ON `batches` (`appId`,`lastSubscriptionId`) WHERE span = 0;--> statement-breakpoint
CREATE INDEX `notifications_canceled` ON `notifications` (`appId`,`id`) WHERE canceledAt IS NOT NULL;