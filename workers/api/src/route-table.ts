import { accountRoutes } from "./accounts/routes.ts";
import type { Route } from "./http/route.ts";
import { appRoutes } from "./routes/apps.ts";
import { databaseRoutes } from "./routes/databases.ts";
import { deadLetterRoutes } from "./routes/dead-letters.ts";
import { eventRoutes } from "./routes/events.ts";
import { feedRoutes } from "./routes/feeds.ts";
import { inboxRoutes } from "./routes/inbox.ts";
import { journeyRoutes } from "./routes/journeys.ts";
import { keyRoutes } from "./routes/keys.ts";
import { migrationRoutes } from "./routes/migration.ts";
import { notificationRoutes } from "./routes/notifications.ts";
import { notifyRoutes } from "./routes/notify.ts";
import { probeRoutes } from "./routes/probes.ts";
import { reminderRoutes } from "./routes/reminders.ts";
import { reportRoutes } from "./routes/reports.ts";
import { segmentRoutes } from "./routes/segments.ts";
import { statsRoutes } from "./routes/stats.ts";
import { subscriptionRoutes } from "./routes/subscriptions.ts";
import { templateRoutes } from "./routes/templates.ts";
import { traceRoutes } from "./routes/trace.ts";
import { profileRoutes } from "./routes/users.ts";
import { webhookRoutes } from "./routes/webhooks.ts";

/** Everything under /api/v1. The router, the OpenAPI document and the refusal tests all read this one list. */
export const ROUTES: Route[] = [
  ...notifyRoutes,
  ...notificationRoutes,
  ...templateRoutes,
  ...traceRoutes,
  ...subscriptionRoutes,
  ...profileRoutes,
  ...segmentRoutes,
  ...eventRoutes,
  ...reminderRoutes,
  ...feedRoutes,
  ...journeyRoutes,
  ...inboxRoutes,
  ...deadLetterRoutes,
  ...statsRoutes,
  ...reportRoutes,
  ...webhookRoutes,
  ...keyRoutes,
  ...migrationRoutes,
  ...appRoutes,
  ...accountRoutes,
  ...databaseRoutes,
  ...probeRoutes,
];
