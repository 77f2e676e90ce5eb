export interface Options {
  /** The origin that Shirase runs on. */
  url: string;
  /** The app's public key, `pk_…`. */
  key: string;
  /** Where the site hosts the one-line worker file. Default: `/shirase-sw.js`. */
  worker?: string;
  /** The scope of the site's own worker, if that imports Shirase's. Nothing is registered then. */
  ownWorkerScope?: string;
  /** Adds a `<shirase-prompt>` to the page. */
  prompt?: boolean;
}

/** A function is called again whenever its token has expired, or it has failed. */
export type UserToken = string | (() => string | Promise<string>);

/** In an update, what is left out is kept and `null` clears. */
export interface Preferences {
  categories?: Record<string, boolean> | null;
  quietHours?: { start: string; end: string } | null;
  pausedUntil?: string | null;
}

export interface Problem {
  code: string;
  message: string;
}

export interface Status {
  /** `unavailable` means that `subscribe()` cannot succeed now, and `problem` says why. */
  state: "subscribed" | "unsubscribed" | "unavailable";
  problem: Problem | null;
  subscriptionId: string | null;
  userId: string | null;
  topics: string[];
  preferences: Preferences;
}

export interface User {
  id: string;
  timezone: string | null;
  locale: string | null;
  tags: string[];
  preferences: Preferences;
  createdAt: string;
}

export type UserChange = Partial<Pick<User, "timezone" | "locale" | "preferences">>;

export type Weekday = "mon" | "tue" | "wed" | "thu" | "fri" | "sat" | "sun";

export interface ReminderPayload {
  title: string;
  body: string;
  url?: string;
  icon?: string;
  badge?: string;
  image?: string;
  /** `{action: "snooze", title, seconds}` snoozes the reminder, and opens no page. */
  actions?: { action: string; title: string; url?: string; icon?: string; seconds?: number }[];
  data?: unknown;
  tag?: string;
  locales?: Record<string, { title: string; body: string }>;
  urgency?: "very-low" | "low" | "normal" | "high";
}

/** A reminder has each of these only if it was given. */
interface ReminderExtras {
  /** In place of `time`. */
  times?: string[];
  /** In place of `days`: an RFC 5545 rule, daily or slower, which counts from `start`. */
  rrule?: string;
  /** The first and the last local date, such as `2027-01-05`. */
  start?: string;
  until?: string;
  inbox?: boolean;
}

export interface ReminderInput extends ReminderExtras {
  /** Such as `09:00`, in the person's own zone unless `timezone` is set. */
  time?: string;
  /** Default: every day. */
  days?: Weekday[];
  timezone?: string | null;
  /** False pauses it. True at first; left out, it is kept. */
  enabled?: boolean;
  category?: string | null;
  bypassQuietHours?: boolean;
  /** Seconds it may be late. Default: an hour. */
  grace?: number;
  payload: ReminderPayload;
}

export interface Reminder extends Required<Omit<ReminderInput, keyof ReminderExtras>>, ReminderExtras {
  label: string;
  /** Null while it is paused, and once it has ended. */
  nextAt: string | null;
  /** The local date of `nextAt`. */
  nextDate: string | null;
  skippedDates: string[];
  /** Such as that it falls in their quiet hours. For the developer. */
  warnings: string[];
}

/** The identified user's own data. */
export interface Me {
  get(): Promise<User>;
  update(change: UserChange): Promise<User>;
  reminders: {
    list(): Promise<Reminder[]>;
    set(label: string, reminder: ReminderInput): Promise<Reminder>;
    /** Skips it on a local date or "today". Without one, skips the next occurrence. */
    skip(label: string, date?: string): Promise<Reminder>;
    unskip(label: string): Promise<Reminder>;
    /** Sends its latest occurrence again after that long. */
    snooze(label: string, seconds: number): Promise<Reminder & { snoozedUntil: string }>;
    delete(label: string): Promise<void>;
  };
}

export interface InboxAction {
  action: string;
  title: string;
  url: string | null;
  icon: string | null;
}

export interface InboxEntry {
  id: string;
  notificationId: string;
  title: string;
  body: string;
  url: string | null;
  icon: string | null;
  actions: InboxAction[];
  tag: string | null;
  category: string | null;
  data?: unknown;
  createdAt: string;
  readAt: string | null;
  archived: boolean;
}

export interface InboxState {
  /** Newest first. */
  entries: InboxEntry[];
  /** Of the whole inbox, whatever the filter. */
  unread: number;
  hasMore: boolean;
  /** False until the user's first page has arrived. */
  loaded: boolean;
  /** Why the last refresh failed, if it did. */
  problem: Problem | null;
}

export interface InboxFilter {
  /** True for only the unread entries, false for only the read ones. */
  unread?: boolean;
  /** True for the archived entries in place of the others. */
  archived?: boolean;
  category?: string;
}

export interface InboxOptions extends InboxFilter {
  /** Default: the one given to `setLocale`, else the user's, else the browser's. */
  locale?: string;
  /** Default: 20. */
  pageSize?: number;
  /** Seconds between refreshes while the page is visible. Default: 60. */
  pollInterval?: number;
  /** False leaves the installed app's icon alone. By default it shows the unread count. */
  appBadge?: boolean;
}

export interface Inbox {
  /** A new object after each change. */
  readonly state: InboxState;
  /** Returns the function that stops listening. */
  on(event: "change", listener: (state: InboxState) => void): () => void;
  /** Never rejects: a failure is in `state.problem`. */
  refresh(): Promise<void>;
  loadMore(): Promise<void>;
  /** Replaces the filter, and reads the list anew if that is a change. */
  setFilter(filter: InboxFilter): Promise<void>;
  read(id: string): Promise<void>;
  markUnread(id: string): Promise<void>;
  /** Leaves unread what has arrived since the last refresh, and what is outside the filter's category. */
  readAll(): Promise<void>;
  archive(id: string): Promise<void>;
  unarchive(id: string): Promise<void>;
  /** Stops refreshing. */
  close(): void;
}

/** `null` removes one. */
export type AttributeChange = Record<string, string | number | boolean | null>;

export interface Shirase {
  status(): Promise<Status>;
  /** Returns the function that stops listening. */
  on(event: "change", listener: (status: Status) => void): () => void;
  /** Call it from a click. It rejects with a `ShiraseError` unless the device ends up subscribed. */
  subscribe(): Promise<Status>;
  unsubscribe(): Promise<void>;
  /** Call it on each page load while someone is logged in. It never subscribes anyone. */
  identify(userToken: UserToken): Promise<void>;
  logout(): Promise<void>;
  setTopics(topics: string[]): Promise<void>;
  /** `null` goes back to the user's language, else the browser's. */
  setLocale(locale: string | null): Promise<void>;
  /** For this device. A user's are set with `me.update`. */
  setPreferences(preferences: Preferences): Promise<void>;
  /** Merged with this device's attributes. Before it is subscribed, they wait. */
  setAttributes(change: AttributeChange): Promise<void>;
  /** Raises one of the app's `publicEvents`. False for a visitor who is neither identified nor subscribed. */
  track(name: string, data?: object): Promise<boolean>;
  /** A problem or an error in words for the visitor, in English, Japanese or Korean. */
  explain(problem: Pick<Problem, "code">): Promise<string>;
  me: Me;
  inbox(options?: InboxOptions): Promise<Inbox>;
}
