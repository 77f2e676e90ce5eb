import type { NotificationQuery, Outcome } from "@shirase/contract/notifications";
import type { ReportQuery } from "@shirase/contract/reports";
import type { SubscriptionQuery } from "@shirase/contract/subscriptions";
import { createRootRoute, createRoute, createRouter, lazyRouteComponent as lazy } from "@tanstack/react-router";
import { withParams } from "./api/client.ts";
import { ErrorNotice, Loading } from "./components/states.tsx";
import type { ComposeSearch } from "./pages/compose/opening.ts";
import { Gate } from "./shell/gate.tsx";
import { AppPages, Home, NotFound, Shell } from "./shell/shell.tsx";

/** Declares a page's query. Every value is text, and the API refuses a filter that it does not know. */
function search<Query extends Record<string, string | undefined>>(query: Record<string, unknown>): Partial<Query> {
  return query as Partial<Query>;
}

const root = createRootRoute();
const gate = createRoute({ getParentRoute: () => root, id: "gate", component: Gate });
const shell = createRoute({
  getParentRoute: () => root,
  id: "shell",
  component: Shell,
  validateSearch: search<{ team: string }>,
});
const app = createRoute({ getParentRoute: () => shell, path: "apps/$appId", component: AppPages });

const openPages = [
  createRoute({
    getParentRoute: () => gate,
    path: "login",
    component: lazy(() => import("./pages/account/login.tsx"), "LoginPage"),
    validateSearch: search<{ next: string; error: string }>,
  }),
  createRoute({
    getParentRoute: () => gate,
    path: "signup",
    component: lazy(() => import("./pages/account/sign-up.tsx"), "SignUpPage"),
    validateSearch: search<{ next: string }>,
  }),
  createRoute({
    getParentRoute: () => gate,
    path: "invite",
    component: lazy(() => import("./pages/account/invite.tsx"), "InvitePage"),
    validateSearch: search<{ token: string }>,
  }),
  createRoute({
    getParentRoute: () => gate,
    path: "verified",
    component: lazy(() => import("./pages/account/emailed-links.tsx"), "VerifiedPage"),
    validateSearch: search<{ error: string }>,
  }),
  createRoute({
    getParentRoute: () => gate,
    path: "forgot-password",
    component: lazy(() => import("./pages/account/emailed-links.tsx"), "ForgotPasswordPage"),
    validateSearch: search<{ next: string }>,
  }),
  createRoute({
    getParentRoute: () => gate,
    path: "reset-password",
    component: lazy(() => import("./pages/account/emailed-links.tsx"), "ResetPasswordPage"),
    validateSearch: search<{ token: string }>,
  }),
] as const;

const memberPages = [
  createRoute({ getParentRoute: () => shell, path: "/", component: Home }),
  createRoute({
    getParentRoute: () => shell,
    path: "apps/new",
    component: lazy(() => import("./pages/first-run/new-app.tsx"), "NewAppPage"),
  }),
  createRoute({
    getParentRoute: () => shell,
    path: "team",
    component: lazy(() => import("./pages/team/team.tsx"), "TeamPage"),
  }),
  createRoute({
    getParentRoute: () => shell,
    path: "plan",
    validateSearch: search<{ checkout: string }>,
    component: lazy(() => import("./pages/team/plan.tsx"), "PlanPage"),
  }),
  createRoute({
    getParentRoute: () => shell,
    path: "audit",
    component: lazy(() => import("./pages/team/audit.tsx"), "AuditPage"),
  }),
  createRoute({
    getParentRoute: () => shell,
    path: "account",
    component: lazy(() => import("./pages/account/account.tsx"), "AccountPage"),
  }),
  createRoute({
    getParentRoute: () => shell,
    path: "operator",
    component: lazy(() => import("./pages/team/operator.tsx"), "OperatorPage"),
    validateSearch: search<{ search: string }>,
  }),
  createRoute({ getParentRoute: () => shell, path: "$", component: NotFound }),
] as const;

const appPages = [
  createRoute({
    getParentRoute: () => app,
    path: "/",
    component: lazy(() => import("./pages/overview/overview.tsx"), "OverviewPage"),
    validateSearch: search<{ days: string }>,
  }),
  createRoute({
    getParentRoute: () => app,
    path: "setup",
    component: lazy(() => import("./pages/first-run/setup.tsx"), "SetupPage"),
  }),
  createRoute({
    getParentRoute: () => app,
    path: "compose",
    component: lazy(() => import("./pages/compose/compose.tsx"), "ComposePage"),
    validateSearch: search<ComposeSearch>,
  }),
  createRoute({
    getParentRoute: () => app,
    path: "templates",
    component: lazy(() => import("./pages/templates/templates.tsx"), "TemplatesPage"),
  }),
  createRoute({
    getParentRoute: () => app,
    path: "templates/edit",
    component: lazy(() => import("./pages/templates/edit-template.tsx"), "EditTemplatePage"),
    validateSearch: search<{ label: string }>,
  }),
  createRoute({
    getParentRoute: () => app,
    path: "notifications",
    component: lazy(() => import("./pages/notifications/notifications.tsx"), "NotificationsPage"),
    validateSearch: search<Pick<NotificationQuery, "status" | "kind" | "campaign" | "from" | "to"> & { q: string }>,
  }),
  createRoute({
    getParentRoute: () => app,
    path: "notifications/$notificationId",
    component: lazy(() => import("./pages/notifications/notification.tsx"), "NotificationPage"),
    validateSearch: search<{ outcome: Outcome; q: string }>,
  }),
  createRoute({
    getParentRoute: () => app,
    path: "journeys",
    component: lazy(() => import("./pages/journeys/journeys.tsx"), "JourneysPage"),
  }),
  createRoute({
    getParentRoute: () => app,
    path: "journeys/edit",
    component: lazy(() => import("./pages/journeys/journey.tsx"), "JourneyPage"),
    validateSearch: search<{ label: string; from: string }>,
  }),
  createRoute({
    getParentRoute: () => app,
    path: "reports",
    component: lazy(() => import("./pages/reports/reports.tsx"), "ReportsPage"),
    validateSearch: search<ReportQuery>,
  }),
  createRoute({
    getParentRoute: () => app,
    path: "feeds",
    component: lazy(() => import("./pages/feeds/feeds.tsx"), "FeedsPage"),
  }),
  createRoute({
    getParentRoute: () => app,
    path: "schedules",
    component: lazy(() => import("./pages/schedules/schedules.tsx"), "SchedulesPage"),
  }),
  createRoute({
    getParentRoute: () => app,
    path: "subscribers",
    component: lazy(() => import("./pages/audience/subscribers.tsx"), "SubscribersPage"),
    validateSearch: search<Pick<SubscriptionQuery, "search" | "status" | "service" | "topic" | "tag">>,
  }),
  createRoute({
    getParentRoute: () => app,
    path: "users",
    component: lazy(() => import("./pages/audience/users.tsx"), "UsersPage"),
    validateSearch: search<{ search: string }>,
  }),
  createRoute({
    getParentRoute: () => app,
    path: "users/profile",
    component: lazy(() => import("./pages/audience/user.tsx"), "UserPage"),
    validateSearch: search<{ id: string }>,
  }),
  createRoute({
    getParentRoute: () => app,
    path: "segments",
    component: lazy(() => import("./pages/segments/segments.tsx"), "SegmentsPage"),
  }),
  createRoute({
    getParentRoute: () => app,
    path: "segments/edit",
    component: lazy(() => import("./pages/segments/segment.tsx"), "SegmentPage"),
    validateSearch: search<{ label: string }>,
  }),
  createRoute({
    getParentRoute: () => app,
    path: "trace",
    component: lazy(() => import("./pages/audience/trace.tsx"), "TracePage"),
    validateSearch: search<{ q: string; notification: string }>,
  }),
  createRoute({
    getParentRoute: () => app,
    path: "dead-letters",
    component: lazy(() => import("./pages/notifications/dead-letters.tsx"), "DeadLettersPage"),
  }),
  createRoute({
    getParentRoute: () => app,
    path: "keys",
    component: lazy(() => import("./pages/settings/keys.tsx"), "KeysPage"),
  }),
  createRoute({
    getParentRoute: () => app,
    path: "webhooks",
    component: lazy(() => import("./pages/webhooks/webhooks.tsx"), "WebhooksPage"),
  }),
  createRoute({
    getParentRoute: () => app,
    path: "webhooks/$webhookId",
    component: lazy(() => import("./pages/webhooks/webhook.tsx"), "WebhookPage"),
  }),
  createRoute({
    getParentRoute: () => app,
    path: "migrate",
    component: lazy(() => import("./pages/migrate/migrate.tsx"), "MigratePage"),
  }),
  createRoute({
    getParentRoute: () => app,
    path: "settings",
    component: lazy(() => import("./pages/settings/settings.tsx"), "SettingsPage"),
  }),
] as const;

export const router = createRouter({
  routeTree: root.addChildren([
    gate.addChildren(openPages),
    shell.addChildren([...memberPages, app.addChildren(appPages)]),
  ]),
  defaultPreload: "intent",
  defaultPendingComponent: Loading,
  defaultNotFoundComponent: NotFound,
  defaultErrorComponent: ({ error }) => <ErrorNotice error={error as Error} retry={() => location.reload()} />,
  // The default reads values as JSON, which would turn the user id 1e3 into the number 1000.
  parseSearch: (query) => Object.fromEntries(new URLSearchParams(query)),
  stringifySearch: (search) => withParams("", search),
});

declare module "@tanstack/react-router" {
  interface Register {
    router: typeof router;
  }
}
