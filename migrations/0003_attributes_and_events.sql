CREATE TABLE `knownNames` (
	`appId` text NOT NULL,
	`kind` text NOT NULL,
	`name` text NOT NULL,
	`type` text,
	PRIMARY KEY(`appId`, `kind`, `name`)
);
--> statement-breakpoint
CREATE TABLE `trackedEvents` (
	`id` integer PRIMARY KEY NOT NULL,
	`appId` text NOT NULL,
	`person` text NOT NULL,
	`name` text NOT NULL,
	`callerId` text,
	`data` text,
	`value` real,
	`currency` text,
	`createdAt` integer NOT NULL
);
--> statement-breakpoint
CREATE INDEX `trackedEvents_name` ON `trackedEvents` (`appId`,`person`,`name`,`createdAt`);--> statement-breakpoint
CREATE INDEX `trackedEvents_person` ON `trackedEvents` (`appId`,`person`);--> statement-breakpoint
CREATE UNIQUE INDEX `trackedEvents_caller` ON `trackedEvents` (`appId`,`callerId`) WHERE callerId IS NOT NULL;--> statement-breakpoint
CREATE INDEX `trackedEvents_age` ON `trackedEvents` (`createdAt`);--> statement-breakpoint
ALTER TABLE `usage` ADD `events` integer DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE `subscriptions` ADD `attributes` text;--> statement-breakpoint
ALTER TABLE `subscriptions` ADD `country` text;--> statement-breakpoint
ALTER TABLE `subscriptions` ADD `lastSeenAt` integer;--> statement-breakpoint
ALTER TABLE `subscriptions` ADD `lastClickedAt` integer;--> statement-breakpoint
ALTER TABLE `subscriptions` ADD `lastClick` text;--> statement-breakpoint
ALTER TABLE `users` ADD `attributes` text;--> statement-breakpoint
CREATE TRIGGER users_weigh_attributes_inserted AFTER INSERT ON users
WHEN new.attributes IS NOT NULL
BEGIN
  INSERT INTO storedBytes (appId, pool, bytes) SELECT new.appId, 'data', (length(CAST(new.attributes AS BLOB)))
    WHERE new.attributes IS NOT NULL
    ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
END;
--> statement-breakpoint
CREATE TRIGGER users_weigh_attributes_updated AFTER UPDATE OF attributes ON users
WHEN old.attributes IS NOT new.attributes
BEGIN
  INSERT INTO storedBytes (appId, pool, bytes) SELECT old.appId, 'data', -(length(CAST(old.attributes AS BLOB)))
    WHERE old.attributes IS NOT NULL
    ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
  INSERT INTO storedBytes (appId, pool, bytes) SELECT new.appId, 'data', (length(CAST(new.attributes AS BLOB)))
    WHERE new.attributes IS NOT NULL
    ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
END;
--> statement-breakpoint
CREATE TRIGGER users_weigh_attributes_deleted AFTER DELETE ON users
WHEN old.attributes IS NOT NULL
BEGIN
  INSERT INTO storedBytes (appId, pool, bytes) SELECT old.appId, 'data', -(length(CAST(old.attributes AS BLOB)))
    WHERE old.attributes IS NOT NULL
    ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
END;
--> statement-breakpoint
CREATE TRIGGER subscriptions_weigh_attributes_inserted AFTER INSERT ON subscriptions
WHEN new.attributes IS NOT NULL
BEGIN
  INSERT INTO storedBytes (appId, pool, bytes) SELECT new.appId, iif(new.selfRegistered, 'visitors', 'data'), (length(CAST(new.attributes AS BLOB)))
    WHERE new.attributes IS NOT NULL AND (new.selfRegistered IS NOT 1 OR new.inactiveReason IS NOT NULL)
    ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
END;
--> statement-breakpoint
CREATE TRIGGER subscriptions_weigh_attributes_updated AFTER UPDATE OF attributes, selfRegistered, inactiveReason ON subscriptions
WHEN old.attributes IS NOT new.attributes OR old.selfRegistered IS NOT new.selfRegistered
  OR (old.inactiveReason IS NULL) <> (new.inactiveReason IS NULL)
BEGIN
  INSERT INTO storedBytes (appId, pool, bytes) SELECT old.appId, iif(old.selfRegistered, 'visitors', 'data'), -(length(CAST(old.attributes AS BLOB)))
    WHERE old.attributes IS NOT NULL AND (old.selfRegistered IS NOT 1 OR old.inactiveReason IS NOT NULL)
    ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
  INSERT INTO storedBytes (appId, pool, bytes) SELECT new.appId, iif(new.selfRegistered, 'visitors', 'data'), (length(CAST(new.attributes AS BLOB)))
    WHERE new.attributes IS NOT NULL AND (new.selfRegistered IS NOT 1 OR new.inactiveReason IS NOT NULL)
    ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
END;
--> statement-breakpoint
CREATE TRIGGER subscriptions_weigh_attributes_deleted AFTER DELETE ON subscriptions
WHEN old.attributes IS NOT NULL
BEGIN
  INSERT INTO storedBytes (appId, pool, bytes) SELECT old.appId, iif(old.selfRegistered, 'visitors', 'data'), -(length(CAST(old.attributes AS BLOB)))
    WHERE old.attributes IS NOT NULL AND (old.selfRegistered IS NOT 1 OR old.inactiveReason IS NOT NULL)
    ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
END;
--> statement-breakpoint
CREATE TRIGGER trackedEvents_weigh_inserted AFTER INSERT ON trackedEvents
BEGIN
  INSERT INTO storedBytes (appId, pool, bytes) SELECT new.appId, 'events', (180 + 3 * length(CAST(new.person AS BLOB)) + 2 * length(CAST(new.name AS BLOB))
      + coalesce(40 + 2 * length(CAST(new.callerId AS BLOB)), 0) + coalesce(length(CAST(new.data AS BLOB)), 0))
    WHERE true
    ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
END;
--> statement-breakpoint
CREATE TRIGGER trackedEvents_weigh_updated AFTER UPDATE ON trackedEvents
BEGIN
  INSERT INTO storedBytes (appId, pool, bytes) SELECT old.appId, 'events', -(180 + 3 * length(CAST(old.person AS BLOB)) + 2 * length(CAST(old.name AS BLOB))
      + coalesce(40 + 2 * length(CAST(old.callerId AS BLOB)), 0) + coalesce(length(CAST(old.data AS BLOB)), 0))
    WHERE true
    ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
  INSERT INTO storedBytes (appId, pool, bytes) SELECT new.appId, 'events', (180 + 3 * length(CAST(new.person AS BLOB)) + 2 * length(CAST(new.name AS BLOB))
      + coalesce(40 + 2 * length(CAST(new.callerId AS BLOB)), 0) + coalesce(length(CAST(new.data AS BLOB)), 0))
    WHERE true
    ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
END;
--> statement-breakpoint
CREATE TRIGGER trackedEvents_weigh_deleted AFTER DELETE ON trackedEvents
BEGIN
  INSERT INTO storedBytes (appId, pool, bytes) SELECT old.appId, 'events', -(180 + 3 * length(CAST(old.person AS BLOB)) + 2 * length(CAST(old.name AS BLOB))
      + coalesce(40 + 2 * length(CAST(old.callerId AS BLOB)), 0) + coalesce(length(CAST(old.data AS BLOB)), 0))
    WHERE true
    ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
END;
