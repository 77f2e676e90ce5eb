ALTER TABLE `batches` ADD `heldUntil` integer;--> statement-breakpoint
CREATE INDEX `batches_held` ON `batches` (`notificationId`,`dueAt`) WHERE heldUntil IS NOT NULL;--> statement-breakpoint
CREATE INDEX `notifications_part_planned` ON `notifications` (`teamId`,`dueAt`) WHERE planned > 0 AND dueAt IS NOT NULL;