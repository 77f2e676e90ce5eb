DROP INDEX `storedBytes_large`;--> statement-breakpoint
CREATE INDEX `storedBytes_large` ON `storedBytes` (`pool`) WHERE pool IN ('logs', 'webhooks', 'outbox') AND bytes > 8000000;--> statement-breakpoint
CREATE TRIGGER formerDevices_weigh_inserted AFTER INSERT ON formerDevices
BEGIN
  INSERT INTO storedBytes (appId, pool, bytes) SELECT new.appId, 'data', (180 + 2 * length(CAST(new.userId AS BLOB)))
    WHERE true
    ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
END;
--> statement-breakpoint
CREATE TRIGGER formerDevices_weigh_deleted AFTER DELETE ON formerDevices
BEGIN
  INSERT INTO storedBytes (appId, pool, bytes) SELECT old.appId, 'data', -(180 + 2 * length(CAST(old.userId AS BLOB)))
    WHERE true
    ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
END;
--> statement-breakpoint
INSERT INTO storedBytes (appId, pool, bytes) SELECT appId, 'data', sum(180 + 2 * length(CAST(userId AS BLOB)))
  FROM formerDevices WHERE true GROUP BY appId
  ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
--> statement-breakpoint
CREATE TRIGGER journeySignals_weigh_inserted AFTER INSERT ON journeySignals
BEGIN
  INSERT INTO storedBytes (appId, pool, bytes) SELECT new.appId, 'signals', (200 + iif(substr(new.person, 1, 5) = 'user:', 2 * length(CAST(new.person AS BLOB)), 30) + coalesce(length(CAST(new.event AS BLOB)), 0))
    WHERE true
    ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
END;
--> statement-breakpoint
CREATE TRIGGER journeySignals_weigh_deleted AFTER DELETE ON journeySignals
BEGIN
  INSERT INTO storedBytes (appId, pool, bytes) SELECT old.appId, 'signals', -(200 + iif(substr(old.person, 1, 5) = 'user:', 2 * length(CAST(old.person AS BLOB)), 30) + coalesce(length(CAST(old.event AS BLOB)), 0))
    WHERE true
    ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
END;
--> statement-breakpoint
INSERT INTO storedBytes (appId, pool, bytes) SELECT appId, 'signals', sum(200 + iif(substr(person, 1, 5) = 'user:', 2 * length(CAST(person AS BLOB)), 30) + coalesce(length(CAST(event AS BLOB)), 0))
  FROM journeySignals WHERE true GROUP BY appId
  ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
--> statement-breakpoint
-- A waiting message is weighed without its attempts, so that a retry does not write to the meter.
CREATE TRIGGER webhookMessages_wait_inserted AFTER INSERT ON webhookMessages
BEGIN
  INSERT INTO storedBytes (appId, pool, bytes) SELECT new.appId, 'outbox', (500 + length(CAST(new.data AS BLOB)))
    WHERE new.dueAt IS NOT NULL
    ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
END;
--> statement-breakpoint
CREATE TRIGGER webhookMessages_wait_updated AFTER UPDATE OF dueAt, data ON webhookMessages
WHEN (old.dueAt IS NULL) <> (new.dueAt IS NULL) OR old.data IS NOT new.data
BEGIN
  INSERT INTO storedBytes (appId, pool, bytes) SELECT old.appId, 'outbox', -(500 + length(CAST(old.data AS BLOB)))
    WHERE old.dueAt IS NOT NULL
    ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
  INSERT INTO storedBytes (appId, pool, bytes) SELECT new.appId, 'outbox', (500 + length(CAST(new.data AS BLOB)))
    WHERE new.dueAt IS NOT NULL
    ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
END;
--> statement-breakpoint
CREATE TRIGGER webhookMessages_wait_deleted AFTER DELETE ON webhookMessages
BEGIN
  INSERT INTO storedBytes (appId, pool, bytes) SELECT old.appId, 'outbox', -(500 + length(CAST(old.data AS BLOB)))
    WHERE old.dueAt IS NOT NULL
    ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
END;
--> statement-breakpoint
INSERT INTO storedBytes (appId, pool, bytes) SELECT appId, 'outbox', sum(500 + length(CAST(data AS BLOB)))
  FROM webhookMessages WHERE dueAt IS NOT NULL GROUP BY appId
  ON CONFLICT DO UPDATE SET bytes = bytes + excluded.bytes;
