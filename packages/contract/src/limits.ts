/** Every bound on input, in one place. Sizes are in bytes, durations in seconds. */
export const LIMITS = {
  requestBytes: 1_048_576,
  importRequestBytes: 4_194_304,
  /** Objects and lists in a body. The densest import of reminders has two in 63 bytes. */
  requestObjects: 150_000,
  /** 4,096 bytes of body, less the 103 that RFC 8291 adds. */
  pushBytes: 3993,
  /** Firefox on Android is bridged through FCM as base64, and may be refused above this. */
  androidFirefoxPushBytes: 2640,
  /** A reminder's texts in all languages. Hundreds of reminders share one database row as they are sent. */
  reminderBytes: 16_384,
  /** A private send's texts in one language. They go to the inbox alone, so a push's size does not bound them. */
  privateBytes: 16_384,
  /** The fields of one language that hold Liquid, in characters. They are rendered for each recipient. */
  liquidLength: 8192,
  varsBytes: 16_384,
  templateBytes: 65_536,
  templatesPerApp: 200,
  draftBytes: 262_144,
  draftsPerApp: 100,
  endpointLength: 2048,
  urlLength: 2048,
  nameLength: 128,
  keyLength: 256,
  dataDepth: 32,
  ttl: 2_419_200,
  defaultTtl: 86_400,
  defaultGrace: 3600,
  scheduleAhead: 366 * 86_400,
  /** A `sendAt` this far in the past goes out at once. An older one is taken for a mistake. */
  scheduleBehind: 3600,
  actions: 4,
  locales: 50,
  labels: 50,
  categories: 50,
  attributes: 50,
  attributeLength: 256,
  /** Of each kind: users' attributes, devices' attributes and events. More can be used, and are not offered in forms. */
  knownNames: 200,
  /** Of each of campaigns, categories and labels. A day's further ones are counted together. */
  reportKeysPerDay: 100,
  reportRetention: 731 * 86_400,
  batchEvents: 1000,
  eventDataBytes: 4096,
  eventRetention: 90 * 86_400,
  /** What pages may raise for one person in 24 hours. */
  pageEventsPerDay: 500,
  /** A device's attributes and the names of its topics and categories together, where the public key sets them. */
  deviceChoiceBytes: 4096,
  /** The inactive subscriptions that one `deviceId` keeps. */
  formerSubscriptions: 10,
  devicesPerUser: 1000,
  /** Those that a user has left within the reach of the logs. Erasing and tracing the user read them all. */
  formerDevicesPerUser: 5000,
  /** A team's in a month. Further ones are remembered for a shorter time. */
  longEventKeys: 300_000,
  resources: 5,
  variants: 8,
  attributionWindow: 30 * 86_400,
  /** For `spreadOver`, and for a test's `decideAfter`. */
  experimentSeconds: 7 * 86_400,
  caps: 10,
  /** Of all of an app's caps together. So many pushes are remembered for each person. */
  cappedPushes: 1000,
  capWindow: 366 * 86_400,
  digestWindow: 31 * 86_400,
  /** A digest with so many closes early. */
  digestEvents: 10_000,
  userIds: 10_000,
  batchEndpoints: 100,
  bulkMessages: 500,
  importRows: 1000,
  /** Dead letters that one request replays. Each takes several calls to the database. */
  replays: 20,
  remindersPerUser: 50,
  /** How often a new time brings a reminder back on a day when it has already fired. */
  reminderRepeats: 2,
  /** A user's in a day, of those that have fired. Deleting one and setting it anew makes it fire again. */
  deletedReminders: 100,
  skippedDates: 50,
  timesPerDay: 24,
  /** How often a reminder with several times can gain one for the same day, each time after it has fired. */
  timesRepeats: 5,
  /** The longest gap between two dates of an `rrule`, and the longest that its COUNT may take. */
  ruleYears: 10,
  ruleCount: 1000,
  /** Of one occurrence. */
  snoozes: 10,
  snoozeSeconds: 86_400,
  /** Of one filter, with its segments expanded. A condition is itself a level. */
  filterConditions: 50,
  filterLevels: 8,
  filterBytes: 16_384,
  /** In the list of one `in`. */
  filterValues: 250,
  /** Of one filter's `atLeast`s above 1 together. Each event that is counted is a row read for each recipient. */
  filterEventCount: 1000,
  segmentsPerApp: 100,
  schedulesPerApp: 100,
  feedsPerApp: 10,
  /** Of a feed or of the page that leads to it, once decompressed. */
  feedBytes: 5_000_000,
  /** For one read, with its redirects and the search for the feed. */
  feedSeconds: 10,
  /** Of `<`, `{` and `[` in a feed. A parser takes far more memory for each than its bytes. */
  feedNodes: 250_000,
  feedRedirects: 5,
  /** The newest of a feed's items, which are remembered. */
  feedItems: 2000,
  /** The newest of one read's new posts, which are sent. */
  postsPerRead: 5,
  /** A post that is older when it is first seen is not sent. */
  postAge: 7 * 86_400,
  postsPerDay: 200,
  defaultPostsPerDay: 24,
  /** How long an inbox ticket can open a socket, and how long that then stays open at most. */
  ticketLifetime: 60,
  socketLifetime: 3600,
  /** One more closes the oldest. */
  socketsPerUser: 20,
  socketsPerApp: 40_000,
  journeysPerApp: 50,
  /** With those in branches. */
  journeySteps: 50,
  journeyLevels: 6,
  /** Its definition as JSON. */
  journeyBytes: 131_072,
  journeyExits: 20,
  /** What one request's events may store for the journeys that hear them, each of which gets a copy. */
  signalBytes: 16_000_000,
  journeyWait: 366 * 86_400,
  /** Of one journey, that people are still in. */
  journeyVersions: 50,
  /** Under way at once in one journey, each with a key of its own. */
  runsPerPerson: 100,
  keysPerApp: 100,
  webhooksPerApp: 10,
  allowedOrigins: 50,
  pageSize: 1000,
  defaultPageSize: 100,
} as const;
