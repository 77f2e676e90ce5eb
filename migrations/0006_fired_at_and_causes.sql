ALTER TABLE `deadLetters` ADD `causes` text;--> statement-breakpoint
ALTER TABLE `notifications` ADD `firedAt` integer;--> statement-breakpoint
UPDATE `notifications` SET `firedAt` = max(`startAt`, `createdAt`) WHERE `month` IS NOT NULL;
