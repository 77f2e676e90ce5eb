import type * as inbox from "@shirase/contract/inbox";
import type * as reminders from "@shirase/contract/reminders";
import type * as users from "@shirase/contract/users";
import type { InboxEntry, Reminder, ReminderInput, User, UserChange } from "./types.ts";

type Fits<Given extends Wanted, Wanted> = Given;

/** The published types stand alone, so that users need no zod. This stops compiling if they drift from the API's. */
export type Checked = [
  Fits<users.User, User>,
  Fits<UserChange, users.UserInput>,
  Fits<reminders.Reminder, Reminder>,
  Fits<ReminderInput, reminders.ReminderInput>,
  Fits<inbox.InboxEntry, InboxEntry>,
];
