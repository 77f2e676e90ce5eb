import { type List, list } from "../pages.ts";
import type * as api from "../shapes.ts";
import { type Call, path, type RequestOptions } from "../transport.ts";
import { Resource, refuseUndefined } from "./resource.ts";

/** Your id for the user, with a secret key; or the user's own token, with the public key. */
export type UserRef = string | { token: string };

function locate(user: UserRef, rest: string, call?: Call): [path: string, call: Call] {
  if (typeof user === "object" && user?.token) return [`/me${rest}`, { ...call, userToken: user.token }];
  return [path`/users/${user as string}` + rest, { ...call }];
}

export class Users extends Resource {
  list(query?: Partial<api.UserQuery>, options?: RequestOptions): List<api.User> {
    return list(this.call, "/users", { ...options, query });
  }
  async get(user: UserRef, options?: RequestOptions): Promise<api.User> {
    return this.call("GET", ...locate(user, "", options));
  }
  /** What is left out is kept, and `null` clears. */
  async put(user: UserRef, body: api.UserInput, options?: RequestOptions): Promise<api.User> {
    return this.call("PUT", ...locate(user, "", { ...options, body }));
  }
  /** Erases the user with their devices, reminders and inbox. */
  async delete(user: UserRef, options?: RequestOptions): Promise<void> {
    return this.call("DELETE", ...locate(user, "", options));
  }
  /** All that is held on the user. Unless `nextCursor` is null, pass it as `cursor` for the rest of the lists. */
  async export(userId: string, query?: api.UserExportQuery, options?: RequestOptions): Promise<api.UserExport> {
    return this.call("GET", path`/users/${userId}/export`, { ...options, query });
  }
  /** Up to 1,000, each with their reminders. A bad row is reported, and the rest are stored. */
  async import(
    body: { users: api.UserImportRow[]; dryRun?: boolean },
    options?: RequestOptions,
  ): Promise<api.ImportResult> {
    return this.call("POST", "/users/import", { ...options, body, repeatable: true });
  }
  /** What became of each recent notification on the user's devices. With their own token it has no titles. */
  deliveries(user: string, query?: Partial<api.PageQuery>, options?: RequestOptions): List<api.TracedDelivery>;
  deliveries(user: UserRef, query?: Partial<api.PageQuery>, options?: RequestOptions): List<api.OwnDelivery>;
  deliveries(user: UserRef, query?: Partial<api.PageQuery>, options?: RequestOptions): List<api.OwnDelivery> {
    return list(this.call, ...locate(user, "/deliveries", { ...options, query }));
  }
}

export class Reminders extends Resource {
  list(user: UserRef, query?: Partial<api.PageQuery>, options?: RequestOptions): List<api.Reminder> {
    return list(this.call, ...locate(user, "/reminders", { ...options, query }));
  }
  async get(user: UserRef, label: string, options?: RequestOptions): Promise<api.Reminder> {
    return this.call("GET", ...locate(user, path`/reminders/${label}`, options));
  }
  /** Pauses or resumes it. */
  async update(user: UserRef, label: string, body: api.EnabledInput, options?: RequestOptions): Promise<api.Reminder> {
    return this.call("PATCH", ...locate(user, path`/reminders/${label}`, { ...options, body }));
  }
  async put(user: UserRef, label: string, body: api.ReminderInput, options?: RequestOptions): Promise<api.Reminder> {
    return this.call("PUT", ...locate(user, path`/reminders/${label}`, { ...options, body }));
  }
  async delete(user: UserRef, label: string, options?: RequestOptions): Promise<void> {
    return this.call("DELETE", ...locate(user, path`/reminders/${label}`, options));
  }
  /** Skips it on `date`, a local date or "today". Without one, skips the next occurrence. */
  async skip(
    user: UserRef,
    label: string,
    { date, ...options }: api.SkipInput & RequestOptions = {},
  ): Promise<api.Reminder> {
    const dated = date === undefined ? {} : { body: { date }, repeatable: true };
    return this.call("POST", ...locate(user, path`/reminders/${label}/skip`, { ...options, ...dated }));
  }
  /** Undoes every skip whose time has not come. */
  async unskip(user: UserRef, label: string, options?: RequestOptions): Promise<api.Reminder> {
    return this.call("DELETE", ...locate(user, path`/reminders/${label}/skip`, options));
  }
  /** Sends its latest occurrence again after that many seconds. A snooze that is still waiting moves. */
  async snooze(user: UserRef, label: string, body: api.SnoozeInput, options?: RequestOptions): Promise<api.Snoozed> {
    return this.call("POST", ...locate(user, path`/reminders/${label}/snooze`, { ...options, body, repeatable: true }));
  }
}

export class Inbox extends Resource {
  /** Newest first. A page also has the `unread` count. */
  list(user: UserRef, query?: Partial<api.InboxQuery>, options?: RequestOptions): List<api.InboxEntry, api.InboxPage> {
    return list(this.call, ...locate(user, "/inbox", { ...options, query }));
  }
  async markRead(user: UserRef, id: string, options?: RequestOptions): Promise<api.Unread> {
    return this.call("POST", ...locate(user, path`/inbox/${id}/read`, { ...options, repeatable: true }));
  }
  async markUnread(user: UserRef, id: string, options?: RequestOptions): Promise<api.Unread> {
    return this.call("POST", ...locate(user, path`/inbox/${id}/unread`, { ...options, repeatable: true }));
  }
  /** `upTo`, an entry's id, leaves later entries unread. `resource` and `category` leave all others unread. */
  async markAllRead(user: UserRef, options?: api.ReadAll & RequestOptions): Promise<api.Unread> {
    const { signal, ...body } = options ?? {};
    for (const field of ["upTo", "resource", "category"]) refuseUndefined(body, field);
    return this.call("POST", ...locate(user, "/inbox/read-all", { signal, body, repeatable: true }));
  }
  async archive(user: UserRef, id: string, options?: RequestOptions): Promise<api.Unread> {
    return this.call("POST", ...locate(user, path`/inbox/${id}/archive`, { ...options, repeatable: true }));
  }
  async unarchive(user: UserRef, id: string, options?: RequestOptions): Promise<api.Unread> {
    return this.call("POST", ...locate(user, path`/inbox/${id}/unarchive`, { ...options, repeatable: true }));
  }
  /** The URL of a WebSocket that says when the inbox changes. It takes the user's own token, and is good for a minute. */
  async ticket({ token }: { token: string }, options?: RequestOptions): Promise<api.InboxTicket> {
    return this.call("POST", "/me/inbox/ticket", { ...options, userToken: token, repeatable: true });
  }
}

/** The things of yours that notifications name in `resources`. */
export class Resources extends Resource {
  /** Hides its inbox entries and stops its pushes, for `userIds` or for everyone. */
  async revoke(resource: string, body: api.ResourceChange = {}, options?: RequestOptions): Promise<api.ResourceState> {
    refuseUndefined(body, "userIds");
    return this.call("POST", path`/resources/${resource}/revoke`, { ...options, body, repeatable: true });
  }
  async restore(resource: string, body: api.ResourceChange = {}, options?: RequestOptions): Promise<api.ResourceState> {
    refuseUndefined(body, "userIds");
    return this.call("POST", path`/resources/${resource}/restore`, { ...options, body, repeatable: true });
  }
  /** Stops its waiting pushes, and keeps its inbox entries. */
  async resolve(resource: string, options?: RequestOptions): Promise<api.ResourceState> {
    return this.call("POST", path`/resources/${resource}/resolve`, { ...options, repeatable: true });
  }
}
