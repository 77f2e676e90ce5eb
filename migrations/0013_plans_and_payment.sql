CREATE TABLE `plans` (
	`label` text PRIMARY KEY NOT NULL,
	`name` text NOT NULL,
	`limits` text NOT NULL,
	`public` integer NOT NULL,
	`price` text,
	`stripePriceId` text
);
--> statement-breakpoint
CREATE TABLE `stripeCustomers` (
	`teamId` text PRIMARY KEY NOT NULL,
	`customerId` text NOT NULL,
	`status` text,
	`renewsAt` integer,
	`endsAt` integer,
	`checkedOut` integer DEFAULT true NOT NULL,
	`revision` integer DEFAULT 0 NOT NULL,
	`reconcileAt` integer NOT NULL
);
--> statement-breakpoint
CREATE UNIQUE INDEX `stripeCustomers_customer` ON `stripeCustomers` (`customerId`);--> statement-breakpoint
CREATE INDEX `stripeCustomers_reconcile` ON `stripeCustomers` (`reconcileAt`);--> statement-breakpoint
ALTER TABLE `teams` ADD `planSetByOperator` integer DEFAULT false NOT NULL;--> statement-breakpoint
ALTER TABLE `teams` ADD `limitOverrides` text;--> statement-breakpoint
ALTER TABLE `teamStates` ADD `limits` text;