DROP INDEX `webhookMessages_sweep`;--> statement-breakpoint
CREATE INDEX `webhookMessages_due` ON `webhookMessages` (`webhookId`,`dueAt`) WHERE dueAt IS NOT NULL;--> statement-breakpoint
ALTER TABLE `webhooks` ADD `queue` text DEFAULT 'webhooks' NOT NULL;--> statement-breakpoint
ALTER TABLE `webhooks` ADD `dueAt` integer;--> statement-breakpoint
ALTER TABLE `webhooks` ADD `sweepAt` integer;--> statement-breakpoint
ALTER TABLE `webhooks` ADD `sweeps` integer DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE `webhooks` ADD `leaseUntil` integer DEFAULT 0 NOT NULL;--> statement-breakpoint
CREATE INDEX `webhooks_sweep` ON `webhooks` (`sweepAt`) WHERE sweepAt IS NOT NULL;--> statement-breakpoint
-- A webhook that is leased works out its next time when the lease ends.
CREATE TRIGGER webhookMessages_added AFTER INSERT ON webhookMessages WHEN new.dueAt IS NOT NULL
BEGIN
  UPDATE webhooks SET dueAt = new.dueAt, sweepAt = new.sweepAt, sweeps = 0
    WHERE id = new.webhookId AND leaseUntil <= new.dueAt AND (dueAt IS NULL OR dueAt > new.dueAt);
END;
--> statement-breakpoint
CREATE TRIGGER webhookMessages_resent AFTER UPDATE OF dueAt ON webhookMessages
WHEN new.dueAt IS NOT NULL AND (old.dueAt IS NULL OR old.dueAt > new.dueAt)
BEGIN
  UPDATE webhooks SET dueAt = new.dueAt, sweepAt = new.sweepAt, sweeps = 0
    WHERE id = new.webhookId AND leaseUntil <= new.dueAt AND (dueAt IS NULL OR dueAt > new.dueAt);
END;
--> statement-breakpoint
-- The wake-up calls that are on the queue name messages and will be dropped, so the next cron run sends new ones.
UPDATE webhooks SET (dueAt, sweepAt) = (
  SELECT min(dueAt), min(dueAt) - 150000 FROM webhookMessages WHERE webhookId = webhooks.id AND dueAt IS NOT NULL
);
