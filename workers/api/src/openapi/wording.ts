import type { Scope } from "@shirase/contract/apps";

export const INTRODUCTION = [
  "Bodies are JSON, and an unknown field or query parameter is refused by name. Times are ISO 8601.",
  "`null` clears a field that can be cleared, and for any other optional field means that it is left out. It is refused for `endpoint`, `to` and whatever else narrows a request.",
  "A list is `{data, nextCursor}`. Pass `nextCursor` as `cursor` until it is null.",
  "A route that takes an API key also answers under `/api/v1/apps/{appId}/…`, where a logged-in member needs no key. Another tenant's id is 404.",
].join("\n\n");

export const SECURITY_SCHEMES = {
  apiKey: {
    type: "http",
    scheme: "bearer",
    description:
      "`Authorization: Bearer KEY`. A key belongs to one app. Each scope includes those before it: `subscribe_only` (`pk_…`, safe in a page), `notify` and `full` (both `sk_…`).",
  },
  userToken: {
    type: "apiKey",
    in: "header",
    name: "Shirase-User",
    description:
      "`Shirase-User: TOKEN`. An HS256 JWT with `sub` (your id for the user) and `exp`, which your server signs with the app's identity secret.",
  },
  login: {
    type: "apiKey",
    in: "cookie",
    name: "__Secure-better-auth.session_token",
    description: "The cookie that `POST /api/auth/sign-in/email` sets. On plain http its name has no `__Secure-`.",
  },
  setupToken: {
    type: "http",
    scheme: "bearer",
    description: "`Authorization: Bearer TOKEN`. `shirase deploy` signs it with the master key.",
  },
} as const;

export type Requirement = { [Scheme in keyof typeof SECURITY_SCHEMES]?: Scope[] };

/** In reading order. A route belongs to the first whose `paths` match it. */
export const TAGS = [
  {
    name: "Sending",
    paths: /^\/(notify|audience|labels)\b/,
    description: "A send is answered once it is stored, and delivered afterwards.",
  },
  {
    name: "Templates",
    paths: /^\/(templates|drafts)\b/,
    description:
      "A template is a stored payload in Liquid, rendered for each recipient. A draft is an unfinished send.",
  },
  {
    name: "Notifications",
    paths: /^\/(notifications|trace|dead-letters|receipts)\b/,
    description: "What was sent, and what became of it on each device.",
  },
  {
    name: "Subscriptions",
    paths: /^\/(subscriptions|vapid)\b/,
    description: "A subscription is one device: a browser, or a native app through Expo.",
  },
  {
    name: "Users",
    paths: /^\/users(?!.*\/(reminders|inbox))/,
    description: "A user is a person with any number of devices, known by your own id.",
  },
  {
    name: "Segments",
    paths: /^\/segments\b/,
    description: "A segment is a saved filter. Who is in it is read as each send is planned.",
  },
  {
    name: "Events",
    paths: /^\/(events|attributes)\b/,
    description:
      "What people do. A secret key names a `userId` or a `subscriptionId`. With the public key, send the user's token in `Shirase-User`, or the device's `endpoint` and `auth`.",
  },
  {
    name: "Reminders",
    paths: /^\/(users\/.*\/reminders|schedules)/,
    description: "Recurring sends at a local time: a reminder for one user, a schedule for an audience.",
  },
  {
    name: "Journeys",
    paths: /\/journeys\b/,
    description:
      "A journey starts from an event or a first subscription, and then waits, sends and branches. Each person's way through it is a run.",
  },
  {
    name: "Feeds",
    paths: /^\/feeds/,
    description: "A site's RSS, Atom or JSON feed, each of whose new posts is pushed once.",
  },
  {
    name: "Inbox",
    paths: /^\/(users\/.*\/inbox|resources)/,
    description: "What was sent with `inbox: true`, and who may still see it.",
  },
  {
    name: "End user",
    paths: /^\/me\b/,
    description: "A user's own profile, reminders and inbox, from a page or an app.",
  },
  {
    name: "Stats",
    paths: /^\/(stats|reports|healthz)\b/,
    description: "Counts, reports, the use of the plan, and the service's health.",
  },
  { name: "Webhooks", paths: /^\/webhooks\b/, description: "Events sent to your server, signed as Standard Webhooks." },
  {
    name: "Apps",
    paths: /^\/(apps?|keys|identity-secret|expo-access-token|export)\b/,
    description: "An app's settings, keys and secrets.",
  },
  {
    name: "Accounts",
    paths: /^\/(login-options|account|teams|invitations|plans|site)\b/,
    description: "Teams and their members, as the dashboard uses them.",
  },
  { name: "Operator", paths: /^\/operator\b/, description: "For the person who runs this service." },
];

export const SUCCESSES = {
  200: "Done.",
  201: "Created.",
  202: "Accepted. The work follows.",
  204: "Done. There is no body.",
};

export const REFUSALS = {
  400: { name: "BadRequest", description: "The input is at fault, and `issues` names each field." },
  401: { name: "Unauthorized", description: "The credentials are missing or wrong." },
  403: { name: "Forbidden", description: "The scope, role, origin or plan does not allow it." },
  404: { name: "NotFound", description: "There is no such thing, or it is another tenant's." },
  409: { name: "Conflict", description: "It conflicts with what is stored." },
  413: { name: "TooLarge", description: "The request, or the push that it would make, is too large." },
  429: { name: "TooManyRequests", description: "A limit is reached. A rate limit comes with `Retry-After`." },
  500: { name: "InternalError", description: "Shirase failed. With an `Idempotency-Key`, a send is safe to repeat." },
  503: { name: "PaymentUnavailable", description: "A request to Stripe failed. Nothing was changed." },
  507: { name: "StorageFull", description: "The service's database is nearly full, and takes no new data." },
} as const;
