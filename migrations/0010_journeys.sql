CREATE TABLE `journeyCounts` (
	`appId` text NOT NULL,
	`journeyId` integer NOT NULL,
	`version` integer NOT NULL,
	`step` text NOT NULL,
	`entered` integer DEFAULT 0 NOT NULL,
	`waiting` integer DEFAULT 0 NOT NULL,
	`exited` integer DEFAULT 0 NOT NULL,
	`sent` integer DEFAULT 0 NOT NULL,
	`clicked` integer DEFAULT 0 NOT NULL,
	`pushesUntil` integer DEFAULT 0 NOT NULL,
	PRIMARY KEY(`appId`, `journeyId`, `version`, `step`)
);
--> statement-breakpoint
CREATE TABLE `journeyRuns` (
	`appId` text NOT NULL,
	`journeyId` integer NOT NULL,
	`number` integer NOT NULL,
	`person` text NOT NULL,
	`key` text,
	`version` integer NOT NULL,
	`epoch` integer NOT NULL,
	`test` integer DEFAULT false NOT NULL,
	`step` text NOT NULL,
	`dueAt` integer,
	`eventName` text,
	`ending` text,
	`withdrawn` integer DEFAULT false NOT NULL,
	`pushesUntil` integer DEFAULT 0 NOT NULL,
	`notificationId` text,
	`startedAt` integer NOT NULL,
	`endedAt` integer,
	`pruneAt` integer,
	`event` text,
	PRIMARY KEY(`journeyId`, `number`)
);
--> statement-breakpoint
CREATE INDEX `journeyRuns_person` ON `journeyRuns` (`appId`,`person`,`journeyId`,`endedAt`);--> statement-breakpoint
CREATE INDEX `journeyRuns_due` ON `journeyRuns` (`journeyId`,`epoch`,`dueAt`) WHERE dueAt IS NOT NULL;--> statement-breakpoint
CREATE INDEX `journeyRuns_prune` ON `journeyRuns` (`journeyId`,`pruneAt`) WHERE pruneAt IS NOT NULL;--> statement-breakpoint
CREATE TABLE `journeySignals` (
	`id` integer PRIMARY KEY NOT NULL,
	`appId` text NOT NULL,
	`journeyId` integer NOT NULL,
	`person` text NOT NULL,
	`version` integer,
	`epoch` integer NOT NULL,
	`createdAt` integer NOT NULL,
	`event` text
);
--> statement-breakpoint
CREATE INDEX `journeySignals_journey` ON `journeySignals` (`journeyId`);--> statement-breakpoint
CREATE INDEX `journeySignals_person` ON `journeySignals` (`appId`,`person`);--> statement-breakpoint
CREATE TABLE `journeyVersions` (
	`appId` text NOT NULL,
	`journeyId` integer NOT NULL,
	`version` integer NOT NULL,
	`keyField` text,
	`exitOn` text NOT NULL,
	`listensTo` text NOT NULL,
	`definition` text NOT NULL,
	`messages` text NOT NULL,
	PRIMARY KEY(`appId`, `journeyId`, `version`)
);
--> statement-breakpoint
CREATE TABLE `journeys` (
	`id` integer PRIMARY KEY AUTOINCREMENT NOT NULL,
	`appId` text NOT NULL,
	`label` text NOT NULL,
	`enabled` integer NOT NULL,
	`version` integer NOT NULL,
	`triggerEvent` text,
	`listensTo` text NOT NULL,
	`epoch` integer DEFAULT 0 NOT NULL,
	`revision` integer DEFAULT 0 NOT NULL,
	`lastRun` integer DEFAULT 0 NOT NULL,
	`queue` text NOT NULL,
	`dueAt` integer,
	`sweepAt` integer,
	`sweeps` integer DEFAULT 0 NOT NULL,
	`wokenFor` integer,
	`entered` integer DEFAULT 0 NOT NULL,
	`active` integer DEFAULT 0 NOT NULL,
	`exited` integer DEFAULT 0 NOT NULL,
	`overLimit` integer DEFAULT 0 NOT NULL,
	`tidyAt` integer,
	`createdAt` integer NOT NULL,
	`updatedAt` integer NOT NULL,
	`deletedAt` integer
);
--> statement-breakpoint
CREATE INDEX `journeys_app` ON `journeys` (`appId`,`label`);--> statement-breakpoint
CREATE UNIQUE INDEX `journeys_label` ON `journeys` (`appId`,`label`) WHERE deletedAt IS NULL;--> statement-breakpoint
CREATE INDEX `journeys_sweep` ON `journeys` (`sweepAt`) WHERE sweepAt IS NOT NULL;--> statement-breakpoint
CREATE INDEX `journeys_tidy` ON `journeys` (`tidyAt`) WHERE tidyAt IS NOT NULL;--> statement-breakpoint
CREATE TRIGGER journeyRuns_weigh_inserted AFTER INSERT ON journeyRuns
BEGIN
  INSERT INTO storedBytes (appId, pool, bytes) SELECT new.appId, 'runs', (360 + iif(substr(new.person, 1, 5) = 'user:', 2 * length(CAST(new.person AS BLOB)), 30)
      + coalesce(length(CAST(new.key AS BLOB)), 0) + coalesce(length(CAST(new.event AS BLOB)), 0))
    WHERE true
    ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
END;
--> statement-breakpoint
CREATE TRIGGER journeyRuns_weigh_deleted AFTER DELETE ON journeyRuns
BEGIN
  INSERT INTO storedBytes (appId, pool, bytes) SELECT old.appId, 'runs', -(360 + iif(substr(old.person, 1, 5) = 'user:', 2 * length(CAST(old.person AS BLOB)), 30)
      + coalesce(length(CAST(old.key AS BLOB)), 0) + coalesce(length(CAST(old.event AS BLOB)), 0))
    WHERE true
    ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
END;
--> statement-breakpoint
CREATE TRIGGER journeyVersions_weigh_inserted AFTER INSERT ON journeyVersions
BEGIN
  INSERT INTO storedBytes (appId, pool, bytes) SELECT new.appId, 'data', (6000 + length(CAST(new.definition AS BLOB)) + length(CAST(new.messages AS BLOB)) + 3 * length(CAST(new.listensTo AS BLOB)))
    WHERE true
    ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
END;
--> statement-breakpoint
CREATE TRIGGER journeyVersions_weigh_deleted AFTER DELETE ON journeyVersions
BEGIN
  INSERT INTO storedBytes (appId, pool, bytes) SELECT old.appId, 'data', -(6000 + length(CAST(old.definition AS BLOB)) + length(CAST(old.messages AS BLOB)) + 3 * length(CAST(old.listensTo AS BLOB)))
    WHERE true
    ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
END;
--> statement-breakpoint
CREATE TRIGGER journeyRuns_count_deleted AFTER DELETE ON journeyRuns
WHEN old.endedAt IS NULL
BEGIN
  UPDATE journeyCounts SET waiting = waiting - 1, exited = exited + 1
    WHERE appId = old.appId AND journeyId = old.journeyId AND version = old.version AND step = old.step;
  UPDATE journeys SET active = active - 1, exited = exited + 1 WHERE id = old.journeyId;
END;
--> statement-breakpoint
CREATE TRIGGER users_leave_journeys AFTER DELETE ON users
BEGIN
  DELETE FROM journeyRuns WHERE appId = old.appId AND person = 'user:' || old.id;
  DELETE FROM journeySignals WHERE appId = old.appId AND person = 'user:' || old.id;
END;
--> statement-breakpoint
CREATE TRIGGER subscriptions_leave_journeys AFTER DELETE ON subscriptions
BEGIN
  DELETE FROM journeyRuns WHERE appId = old.appId AND person = 'device:' || old.id;
  DELETE FROM journeySignals WHERE appId = old.appId AND person = 'device:' || old.id;
END;
--> statement-breakpoint
CREATE TRIGGER notifications_count_journey AFTER UPDATE OF sent, clicked ON notifications
WHEN new.kind = 'journey' AND (new.sent <> old.sent OR new.clicked <> old.clicked) AND new.source ->> 'test' IS NULL
BEGIN
  UPDATE journeyCounts SET sent = sent + new.sent - old.sent, clicked = clicked + new.clicked - old.clicked
    WHERE appId = new.appId AND journeyId = new.source ->> 'journeyId' AND version = new.source ->> 'version'
      AND step = new.source ->> 'step';
END;
