-- Counters that must stay exact whichever statement changes the rows. Rebuilding a table drops its triggers,
-- so a migration that does so has to create them again.
CREATE TRIGGER subscriptions_inserted AFTER INSERT ON subscriptions WHEN new.inactiveReason IS NULL
BEGIN
  INSERT INTO audienceCounts (appId, vapidKeyId, service, active)
    VALUES (new.appId, coalesce(new.vapidKeyId, ''), new.service, 1)
    ON CONFLICT DO UPDATE SET active = active + 1;
  INSERT INTO dailyCounts (appId, metric, day, reason, count)
    VALUES (new.appId, 'subscribers', date(new.updatedAt / 1000, 'unixepoch'), '', 1)
    ON CONFLICT DO UPDATE SET count = count + 1;
END;
--> statement-breakpoint
CREATE TRIGGER subscriptions_updated AFTER UPDATE OF inactiveReason, vapidKeyId ON subscriptions
WHEN (old.inactiveReason IS NULL) <> (new.inactiveReason IS NULL) OR old.vapidKeyId IS NOT new.vapidKeyId
BEGIN
  UPDATE audienceCounts SET active = active - 1
    WHERE old.inactiveReason IS NULL AND appId = old.appId AND vapidKeyId = coalesce(old.vapidKeyId, '') AND service = old.service;
  INSERT INTO audienceCounts (appId, vapidKeyId, service, active)
    SELECT new.appId, coalesce(new.vapidKeyId, ''), new.service, 1 WHERE new.inactiveReason IS NULL
    ON CONFLICT DO UPDATE SET active = active + 1;
  INSERT INTO dailyCounts (appId, metric, day, reason, count)
    VALUES (new.appId, 'subscribers', date(new.updatedAt / 1000, 'unixepoch'), '', (new.inactiveReason IS NULL) - (old.inactiveReason IS NULL))
    ON CONFLICT DO UPDATE SET count = count + excluded.count;
END;
--> statement-breakpoint
CREATE TRIGGER subscriptions_deleted AFTER DELETE ON subscriptions WHEN old.inactiveReason IS NULL
BEGIN
  UPDATE audienceCounts SET active = active - 1
    WHERE appId = old.appId AND vapidKeyId = coalesce(old.vapidKeyId, '') AND service = old.service;
END;
--> statement-breakpoint
CREATE TRIGGER users_inserted AFTER INSERT ON users
BEGIN
  UPDATE apps SET userCount = userCount + 1 WHERE id = new.appId;
END;
--> statement-breakpoint
CREATE TRIGGER users_deleted AFTER DELETE ON users
BEGIN
  UPDATE apps SET userCount = userCount - 1 WHERE id = old.appId;
END;
--> statement-breakpoint
CREATE TRIGGER inboxEntries_inserted AFTER INSERT ON inboxEntries WHEN new.readAt IS NULL AND NOT new.hidden AND NOT new.archived
BEGIN
  UPDATE users SET unread = unread + 1 WHERE appId = new.appId AND id = new.userId;
END;
--> statement-breakpoint
CREATE TRIGGER inboxEntries_updated AFTER UPDATE OF readAt, hidden, archived ON inboxEntries
WHEN (old.readAt IS NULL AND NOT old.hidden AND NOT old.archived) <> (new.readAt IS NULL AND NOT new.hidden AND NOT new.archived)
BEGIN
  UPDATE users SET unread = unread + iif(new.readAt IS NULL AND NOT new.hidden AND NOT new.archived, 1, -1)
    WHERE appId = new.appId AND id = new.userId;
END;
--> statement-breakpoint
CREATE TRIGGER inboxEntries_deleted AFTER DELETE ON inboxEntries WHEN old.readAt IS NULL AND NOT old.hidden AND NOT old.archived
BEGIN
  UPDATE users SET unread = unread - 1 WHERE appId = old.appId AND id = old.userId;
END;
