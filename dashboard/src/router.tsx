import {
  type AnyRoute,
  createRootRoute,
  createRoute,
  createRouter,
  lazyRouteComponent as lazy,
  type RouteComponent,
} from "@tanstack/react-router";
import { withParams } from "./api/client.ts";
import { ErrorNotice, Loading } from "./components/states.tsx";
import { Gate } from "./shell/gate.tsx";
import { AppPages, Home, NotFound, Shell } from "./shell/shell.tsx";

type Pages = Record<string, RouteComponent>;

const OPEN_PAGES: Pages = {
  login: lazy(() => import("./pages/account/login.tsx"), "LoginPage"),
  signup: lazy(() => import("./pages/account/sign-up.tsx"), "SignUpPage"),
  invite: lazy(() => import("./pages/account/invite.tsx"), "InvitePage"),
  verified: lazy(() => import("./pages/account/mailed-links.tsx"), "VerifiedPage"),
  "forgot-password": lazy(() => import("./pages/account/mailed-links.tsx"), "ForgotPasswordPage"),
  "reset-password": lazy(() => import("./pages/account/mailed-links.tsx"), "ResetPasswordPage"),
};

const MEMBER_PAGES: Pages = {
  "/": Home,
  "apps/new": lazy(() => import("./pages/first-run/new-app.tsx"), "NewAppPage"),
  team: lazy(() => import("./pages/team/team.tsx"), "TeamPage"),
  plan: lazy(() => import("./pages/team/plan.tsx"), "PlanPage"),
  account: lazy(() => import("./pages/account/account.tsx"), "AccountPage"),
  operator: lazy(() => import("./pages/team/operator.tsx"), "OperatorPage"),
  $: NotFound,
};

const APP_PAGES: Pages = {
  "/": lazy(() => import("./pages/overview/overview.tsx"), "OverviewPage"),
  setup: lazy(() => import("./pages/first-run/setup.tsx"), "SetupPage"),
  compose: lazy(() => import("./pages/compose/compose.tsx"), "ComposePage"),
  notifications: lazy(() => import("./pages/notifications/notifications.tsx"), "NotificationsPage"),
  "notifications/$notificationId": lazy(() => import("./pages/notifications/notification.tsx"), "NotificationPage"),
  schedules: lazy(() => import("./pages/schedules/schedules.tsx"), "SchedulesPage"),
  subscribers: lazy(() => import("./pages/audience/subscribers.tsx"), "SubscribersPage"),
  users: lazy(() => import("./pages/audience/users.tsx"), "UsersPage"),
  "users/profile": lazy(() => import("./pages/audience/user.tsx"), "UserPage"),
  trace: lazy(() => import("./pages/audience/trace.tsx"), "TracePage"),
  "dead-letters": lazy(() => import("./pages/notifications/dead-letters.tsx"), "DeadLettersPage"),
  keys: lazy(() => import("./pages/settings/keys.tsx"), "KeysPage"),
  webhooks: lazy(() => import("./pages/webhooks/webhooks.tsx"), "WebhooksPage"),
  "webhooks/$webhookId": lazy(() => import("./pages/webhooks/webhook.tsx"), "WebhookPage"),
  migrate: lazy(() => import("./pages/migrate/migrate.tsx"), "MigratePage"),
  settings: lazy(() => import("./pages/settings/settings.tsx"), "SettingsPage"),
};

function routesUnder(parent: AnyRoute, pages: Pages): AnyRoute[] {
  return Object.entries(pages).map(([path, component]) =>
    createRoute({ getParentRoute: () => parent, path, component }),
  );
}

const root = createRootRoute();
const gate = createRoute({ getParentRoute: () => root, id: "gate", component: Gate });
const shell = createRoute({ getParentRoute: () => root, id: "shell", component: Shell });
const app = createRoute({ getParentRoute: () => shell, path: "apps/$appId", component: AppPages });

export const router = createRouter({
  routeTree: root.addChildren([
    gate.addChildren(routesUnder(gate, OPEN_PAGES)),
    shell.addChildren([...routesUnder(shell, MEMBER_PAGES), app.addChildren(routesUnder(app, APP_PAGES))]),
  ]),
  defaultPreload: "intent",
  defaultPendingComponent: Loading,
  defaultNotFoundComponent: NotFound,
  defaultErrorComponent: ({ error }) => <ErrorNotice error={error as Error} retry={() => location.reload()} />,
  // The default reads values as JSON, which would turn the user id 1e3 into the number 1000.
  parseSearch: (query) => Object.fromEntries(new URLSearchParams(query)),
  stringifySearch: (search) => withParams("", search),
});
