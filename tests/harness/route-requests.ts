import { PLANS } from "@shirase/contract/plans";
import { PASSWORD, tokenIn } from "./members.ts";
import { HELLO, SITE } from "./tenant.ts";

/** A value, or a function of the scene. `scene.responses` has the last response of each route. */
type OfScene<Value> = Value | ((scene) => Value);

/** A request that must succeed. */
export interface RouteRequest {
  route: string;
  /** Tells a route's requests apart, where the query does not. */
  name?: string;
  query?: OfScene<string>;
  body?: OfScene<object>;
  /** Brings about what the request needs and no other request can. */
  before?(scene): Promise<unknown>;
  /** In place of the furnished tenant's own ids. */
  ids?: OfScene<Record<string, string>>;
  /** For a member's route. Default: the owner, who is also the operator. */
  as?: "guest";
  /** It is a filter, or its result grows with the app. So its cost may, but no faster. */
  linear?: true;
  /** It searches a fixed number of rows, more than the smaller app has. Its bound in rows read. */
  atMost?: number;
}

const theirs = ({ userId }) => ({ to: { userIds: [userId] } });
const named = (count: number, prefix: string) => Array.from({ length: count }, (_, index) => prefix + index);
const other = (number: number) => `other${String(number).padStart(5, "0")}`;
const others = Array.from({ length: 100 }, (_, index) => other(index + 1));
const MANY_TAGS = { to: { tags: { any: [...named(49, "group"), "common"], none: named(50, "absent") } } };
const WIDE_FILTER = { not: { event: "purchase", within: 604_800 } };
const RARE_FILTER = { all: [WIDE_FILTER, { tag: "crowded" }] };
const RICH = { ...HELLO, inbox: true, eventKey: "event", resources: ["crowded"] };
const GREETING = { ...HELLO, title: "Hello {{ user.name }}{{ device.name }}", vars: {} };
const RULE = { time: "03:00", payload: HELLO };

const plain = (...routes: string[]): RouteRequest[] => routes.map((route) => ({ route }));
const queries = (route: string, list: string[], more = {}): RouteRequest[] =>
  list.map((query) => ({ route, query, ...more }));
/** From the customer's server, and from the user. */
const both = (...requests: RouteRequest[]): RouteRequest[] =>
  ["", "AsUser"].flatMap((suffix) => requests.map((request) => ({ ...request, route: request.route + suffix })));

const READS: RouteRequest[] = [
  { route: "getInboxAsUser", name: "the first, after many revokes", ids: { users: "other00007" } },
  ...both(...plain("getInbox", "getUser", "listReminders", "getReminder")),
  ...both({ route: "traceUser", query: "limit=1" }),
  { route: "traceUserAsUser", name: "a newcomer's", ids: { users: "newcomer" }, atMost: 5000 },
  { route: "traceSubscription", query: "limit=1" },
  { route: "trace", name: "a user", query: ({ userId }) => `userId=${userId}&limit=5` },
  { route: "trace", name: "a device", query: ({ device }) => `subscriptionId=${device.id}&limit=5` },
  { route: "exportUser", ids: { users: "other00007" }, atMost: 10_000 },
  ...queries("listNotifications", ["", "status=scheduled", "status=canceled", "status=done", "kind=reminder"]),
  ...queries("listNotifications", ["status=sending", "kind=bulk"], { linear: true }),
  { route: "countSkipReasons", ids: ({ broadcastId }) => ({ notifications: broadcastId }), linear: true },
  { route: "listDeliveries", ids: ({ broadcastId }) => ({ notifications: broadcastId }) },
  ...queries("listDeliveries", ["outcome=failed", "userId=other00007"], {
    ids: ({ broadcastId }) => ({ notifications: broadcastId }),
  }),
  ...queries("listSubscriptions", ["", "userId=other00007", "tag=crowded", "tag=common", "search=other00007"]),
  ...queries("listSubscriptions", ["service=apple", "search=other"], { linear: true }),
  ...queries("listUsers", ["", "search=other", "search=other00007"]),
  ...plain("getNotification", "getSubscription", "getVapidPublicKey", "listSchedules", "getSchedule"),
  ...plain("listDeadLetters", "getStats", "getDailyStats", "listLabels", "listWebhooks", "listWebhookMessages"),
  ...plain("listKeys", "listVapidKeys", "exportVapidKeys", "exportSubscriptions", "exportUsers"),
  ...plain("getOwnApp", "getApp", "getIdentitySecret"),
  ...plain("listTemplates", "getTemplate", "listDrafts", "getDraft", "copyNotification"),
  { route: "previewTemplate", body: ({ userId }) => ({ payload: GREETING, userId }) },
  ...plain("listUserEvents", "listSubscriptionEvents", "listKnownNames"),
  ...queries("getReport", ["", "by=label&key=crowded&from=2020-01-01"]),
  { route: "getAudienceHealth", atMost: 2000 },
  { route: "previewSchedule", body: { time: "09:00", timezone: "UTC" } },
  { route: "countAudience", name: "everyone but some", body: { exceptUserIds: others } },
  { route: "countAudience", name: "a rare tag", body: { to: { tags: { any: ["crowded"], none: ["absent"] } } } },
  { route: "countAudience", name: "many tags", body: MANY_TAGS, linear: true },
  ...plain("listSegments", "getSegment"),
  { route: "countAudience", name: "a filter with a rare tag", body: { to: { where: RARE_FILTER } } },
  { route: "countAudience", name: "a filter", body: { to: { where: WIDE_FILTER } }, linear: true },
  { route: "sampleAudience", body: { to: { where: WIDE_FILTER } }, linear: true },
  { route: "countAudience", name: "a language", body: { onlyLocales: ["ja"] }, linear: true },
];

const SENDS: RouteRequest[] = [
  { route: "replayDeadLetter" },
  { route: "replayDeadLetters", body: {} },
  { route: "notify", name: "a user", body: (scene) => ({ ...HELLO, ...theirs(scene) }) },
  { route: "notify", name: "a user's inbox", body: (scene) => ({ ...RICH, ...theirs(scene) }) },
  { route: "notify", name: "100 users", body: { ...RICH, to: { userIds: others } } },
  { route: "notify", name: "an endpoint", body: ({ device }) => ({ ...HELLO, endpoint: device.endpoint, tag: "a" }) },
  { route: "notify", name: "a small topic", body: { ...HELLO, inbox: true, to: { topics: ["crowded"] } } },
  { route: "notify", name: "many tags", body: { ...HELLO, ...MANY_TAGS }, linear: true },
  { route: "notify", name: "a large topic's inbox", body: { ...RICH, to: { topics: ["news"] } }, linear: true },
  { route: "notify", name: "Liquid, to 100 inboxes", body: { ...GREETING, inbox: true, to: { userIds: others } } },
  { route: "notifyBatch", body: ({ device }) => ({ endpoints: [device.endpoint], payload: HELLO }) },
  { route: "notifyBulk", body: { messages: others.map((id) => ({ ...HELLO, inbox: true, to: { userIds: [id] } })) } },
  { route: "notify", name: "everyone, later", body: ({ later }) => ({ ...HELLO, sendAt: later }) },
  { route: "changeNotification", ids: lastSend, body: { title: "Changed" } },
  {
    route: "notify",
    name: "under a replace key",
    body: (scene) => ({ ...HELLO, ...theirs(scene), inbox: true, replaceKey: "cart" }),
  },
  {
    route: "notify",
    name: "into a digest",
    body: (scene) => ({ ...HELLO, ...theirs(scene), digest: { key: "likes", window: 604_800 } }),
  },
  { route: "cancelByKey", body: { replaceKey: "cart" } },
  { route: "cancelNotification", ids: { notifications: "ntf_0000009scheduled" } },
  { route: "reportReceipt", body: ({ device }) => ({ receipt: lastReceipt(device), event: "clicked" }) },
];

function lastSend({ responses }) {
  return { notifications: responses.notify.id };
}

function lastReceipt(device) {
  return device.received().at(-1).shirase.receipt;
}

const CHANGES: RouteRequest[] = [
  ...both(
    { route: "putUser", body: { timezone: "Asia/Seoul", locale: "ja" } },
    ...plain("markRead", "markUnread", "archiveEntry", "unarchiveEntry", "markAllRead"),
    { route: "putReminder", body: RULE },
    { route: "changeReminder", body: { enabled: true } },
    {
      route: "snoozeReminder",
      body: { seconds: 600 },
      before: ({ world, userId }) => world.sql("UPDATE reminders SET lastDate = '2020-01-01' WHERE userId = ?", userId),
    },
    ...plain("skipReminder", "unskipReminder", "deleteReminder"),
  ),
  { route: "editSubscription", body: { attributes: { theme: "dark" }, addTags: ["edited"] } },
  { route: "trackEvent", body: ({ userId }) => ({ name: "purchase", userId, id: "order", value: 5 }) },
  { route: "trackEvents", body: { events: others.map((userId) => ({ name: "viewed", userId })) } },
  { route: "createInboxTicket" },
  { route: "revokeResource", body: { userIds: others } },
  ...plain("restoreResource", "resolveResource"),
  { route: "putSchedule", body: { ...RULE, time: "04:00", to: { topics: ["crowded"] } } },
  { route: "changeSchedule", body: { enabled: false } },
  { route: "deleteSchedule" },
  { route: "putTemplate", body: { payload: GREETING } },
  { route: "putDraft", body: { send: GREETING } },
  ...plain("deleteTemplate", "deleteDraft"),
  { route: "putSegment", body: { where: RARE_FILTER } },
  { route: "deleteSegment" },
  ...plain("listJourneys", "getJourney", "listUserJourneys", "listSubscriptionJourneys"),
  { route: "putJourney", body: { trigger: { subscribed: true }, steps: [{ send: HELLO }] } },
  { route: "testJourney", body: ({ userId }) => ({ userId }) },
  { route: "changeJourney", body: { enabled: false, running: "stop" } },
  { route: "deleteJourney" },
  ...plain("listFeeds", "getFeed"),
  { route: "previewFeed", body: ({ feedUrl }) => ({ url: feedUrl }) },
  { route: "putFeed", body: ({ feedUrl }) => ({ url: feedUrl, to: { topics: ["crowded"] } }) },
  { route: "changeFeed", body: { enabled: true } },
  ...plain("pollFeed", "deleteFeed"),
  { route: "subscribe", body: ({ phone }) => ({ ...phone.subscription, deviceId: "other00011", topics: ["news"] }) },
  { route: "unsubscribe", body: ({ phone }) => ({ endpoint: phone.endpoint }) },
  {
    route: "importSubscriptions",
    body: ({ tablet }) => ({ subscriptions: [{ ...tablet.subscription, userId: "other00012", tags: ["common"] }] }),
  },
  {
    route: "importUsers",
    body: { users: others.map((id) => ({ id, tags: ["common", "new"], reminders: [{ ...RULE, label: "new" }] })) },
  },
  { route: "createWebhook", body: { url: "https://hooks.example.com/", events: ["quota.warning"] } },
  { route: "changeWebhook", body: { events: ["subscription.deactivated"] } },
  ...plain("testWebhook", "resendWebhookMessage"),
  { route: "createKey", body: { name: "New", scope: "notify" } },
  { route: "revokeKey" },
  { route: "changeApp", body: { name: "Renamed" } },
  { route: "setExpoAccessToken", body: { accessToken: "a-token-of-an-expo-project" } },
  ...plain("deleteExpoAccessToken", "rotateVapidKey"),
  {
    route: "importVapidKey",
    body: ({ responses }) => ({ privateKey: responses.exportVapidKeys.data[0].privateKey }),
    linear: true,
  },
];

const invitation = { route: "invite", body: { email: "guest@example.com", role: "editor" } };
const invited = ({ responses }) => ({ token: tokenIn(responses.invite.url) });

const ACCOUNTS: RouteRequest[] = [
  ...plain("getLoginOptions", "getAccount", "listApps", "getTeam", "listMembers", "listInvitations"),
  ...plain("getOperatorSettings", "listAllTeams", "listDatabases"),
  { route: "startProbe" },
  { route: "getProbe", ids: ({ responses }) => ({ probes: responses.startProbe.id }) },
  { route: "listAudit", query: "limit=5" },
  { route: "listTeamSends", query: "limit=5" },
  { route: "findApps", body: { search: SITE } },
  { route: "setUpOperator", body: { email: "operator@example.com", password: PASSWORD } },
  { route: "changeOperatorSettings", body: { signUpOpen: true } },
  { route: "changeTeam", body: { suspended: false } },
  {
    route: "putPlan",
    ids: { plans: "large" },
    body: { name: "Large", limits: { apps: 1, subscribers: 1, monthlySends: 1 } },
  },
  ...plain("listPlans", "listAllPlans", "getSite"),
  { route: "changeSite", body: { name: "Example Push" } },
  ...["getPlan", "deletePlan"].map((route) => ({ route, ids: { plans: "large" } })),
  { route: "putPlan", name: "for sale", body: { name: "Pro", limits: PLANS.pro, stripePriceId: "price_pro" } },
  { route: "startCheckout", body: { plan: "pro" } },
  { route: "openPortal" },
  { route: "createResetLink", body: { email: "guest@example.com" } },
  { route: "createApp", body: { name: "Second", siteUrl: SITE } },
  { route: "setWeeklyReport", body: { enabled: true } },
  { route: "getWeeklyReport" },
  { route: "renameTeam", body: { name: "Renamed" } },
  { route: "setRole", body: { role: "viewer" } },
  { route: "leaveTeam", as: "guest" },
  { ...invitation, name: "to be withdrawn" },
  { route: "withdrawInvitation", ids: ({ responses }) => ({ invitations: responses.invite.id }) },
  invitation,
  { route: "previewInvitation", body: invited },
  { route: "acceptInvitation", as: "guest", body: invited },
  { route: "removeMember" },
  { route: "createTeam", as: "guest", body: { name: "Own" } },
  { route: "listLogins", as: "guest" },
  { route: "endLogin", as: "guest", ids: ({ spareLogin }) => ({ logins: spareLogin }) },
  { route: "moveTeam", ids: ({ responses }) => ({ teams: responses.createTeam.id }), body: { database: 3 } },
];

/** An erasure searches the logs that could hold the user. */
const REMOVALS: RouteRequest[] = [
  { route: "deleteSubscription" },
  { route: "eraseSubscription", ids: ({ responses }) => ({ subscriptions: responses.subscribe.id }), linear: true },
  { route: "eraseUser", ids: ({ size }) => ({ users: other(size / 2 - 1) }), linear: true },
  { route: "eraseUserAsUser", linear: true },
  { route: "eraseUserAsUser", name: "a newcomer", ids: { users: "newcomer" } },
  { route: "removeSubscriptions", body: { to: { tags: { all: ["common", "group7"] } } }, linear: true },
  { route: "deleteWebhook", linear: true },
  ...plain("rotateIdentitySecret", "deleteApp", "deleteTeam"),
  { route: "deleteAccount", as: "guest", body: { password: PASSWORD } },
];

/** In an order in which each can succeed. */
export const ROUTE_REQUESTS = { READS, SENDS, CHANGES, ACCOUNTS, REMOVALS };
