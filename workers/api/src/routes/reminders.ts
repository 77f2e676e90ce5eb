import { Name, PageQuery, pageOf } from "@shirase/contract/fields";
import {
  EnabledInput,
  OwnReminderInput,
  Preview,
  PreviewInput,
  Reminder,
  ReminderInput,
  Schedule,
  ScheduleInput,
  SkipInput,
  Snoozed,
  SnoozeInput,
} from "@shirase/contract/reminders";
import {
  deleteReminder,
  enableReminder,
  getReminder,
  listReminders,
  putReminder,
  skipReminder,
  snoozeReminder,
  undoSkips,
} from "@shirase/core/features/reminders/reminders";
import {
  deleteSchedule,
  enableSchedule,
  getSchedule,
  listSchedules,
  previewOccurrences,
  putSchedule,
} from "@shirase/core/features/reminders/schedules";
import { z } from "zod";
import { appAccess } from "../http/access.ts";
import { orEmpty } from "../http/body.ts";
import { type Route, route } from "../http/route.ts";
import { userRoutes } from "../http/user-route.ts";

const params = z.object({ label: Name });
/** All that a suspended team may ask for. Of a PUT, only the pause is then stored. */
const pausing = z.object({ enabled: z.literal(false) });

/** `unless` speaks of attributes, which are the customer's secret. */
function withoutUnless(result: unknown): unknown {
  if (typeof result !== "object" || result === null) return result;
  if ("data" in result && Array.isArray(result.data)) return { ...result, data: result.data.map(withoutUnless) };
  return { ...result, unless: undefined };
}

const ownReminderRoutes: typeof userRoutes = (spec, handler, ownBody) => {
  const shown = async (input: Parameters<typeof handler>[0]): Promise<unknown> =>
    input.trusted ? handler(input) : withoutUnless(await handler(input));
  return userRoutes(spec, shown as typeof handler, ownBody);
};

export const reminderRoutes: Route[] = [
  ...ownReminderRoutes(
    {
      id: "listReminders",
      method: "GET",
      path: "/reminders",
      summary: "List a user's reminders",
      query: PageQuery,
      response: pageOf(Reminder),
    },
    ({ core, app, userId, query }) => listReminders(core, app, userId, query),
  ),
  ...ownReminderRoutes(
    {
      id: "getReminder",
      method: "GET",
      path: "/reminders/:label",
      summary: "Get a reminder",
      params,
      response: Reminder,
    },
    ({ core, app, userId, params }) => getReminder(core, app, { userId, ...params }),
  ),
  ...ownReminderRoutes(
    {
      id: "changeReminder",
      method: "PATCH",
      path: "/reminders/:label",
      summary: "Pause or resume a reminder",
      whileSuspended: pausing,
      params,
      body: EnabledInput,
      response: Reminder,
    },
    ({ core, app, userId, params, body }) => enableReminder(core, app, { userId, ...params }, body.enabled),
  ),
  ...ownReminderRoutes(
    {
      id: "putReminder",
      method: "PUT",
      path: "/reminders/:label",
      summary: "Set a recurring reminder",
      params,
      whileSuspended: pausing,
      body: ReminderInput,
      response: Reminder,
    },
    ({ core, app, trusted, userId, params, body }) =>
      app.suspendedAt === null
        ? putReminder(core, app, { ...body, userId, ...params, keepsUnless: !trusted })
        : enableReminder(core, app, { userId, ...params }, false),
    OwnReminderInput,
  ),
  ...ownReminderRoutes(
    { id: "deleteReminder", method: "DELETE", path: "/reminders/:label", summary: "Delete a reminder", params },
    ({ core, app, userId, params }) => deleteReminder(core, app, { userId, ...params }),
  ),
  ...ownReminderRoutes(
    {
      id: "skipReminder",
      method: "POST",
      path: "/reminders/:label/skip",
      summary: "Skip a reminder on one day",
      whileSuspended: true,
      params,
      body: orEmpty(SkipInput),
      response: Reminder,
    },
    ({ core, app, userId, params, body }) => skipReminder(core, app, { userId, ...params }, body.date),
  ),
  ...ownReminderRoutes(
    {
      id: "unskipReminder",
      method: "DELETE",
      path: "/reminders/:label/skip",
      summary: "Undo a reminder's skips",
      params,
      response: Reminder,
    },
    ({ core, app, userId, params }) => undoSkips(core, app, { userId, ...params }),
  ),
  ...ownReminderRoutes(
    {
      id: "snoozeReminder",
      method: "POST",
      path: "/reminders/:label/snooze",
      summary: "Send a reminder's latest occurrence again, later",
      params,
      body: SnoozeInput,
      response: Snoozed,
    },
    ({ core, app, userId, params, body }) => snoozeReminder(core, app, { userId, ...params }, body.seconds),
  ),
  route(
    appAccess("notify"),
    {
      id: "listSchedules",
      method: "GET",
      path: "/schedules",
      summary: "List schedules",
      query: PageQuery,
      response: pageOf(Schedule),
    },
    ({ core, app, query }) => listSchedules(core, app, query),
  ),
  route(
    appAccess("notify", "viewer"),
    {
      id: "previewSchedule",
      method: "POST",
      path: "/schedules/preview",
      summary: "See when a rule would fire",
      whileSuspended: true,
      body: PreviewInput,
      response: Preview,
    },
    async ({ core, body }) => ({ occurrences: previewOccurrences(core, body) }),
  ),
  route(
    appAccess("notify"),
    {
      id: "getSchedule",
      method: "GET",
      path: "/schedules/:label",
      summary: "Get a schedule",
      params,
      response: Schedule,
    },
    ({ core, app, params }) => getSchedule(core, app, params.label),
  ),
  route(
    appAccess("notify"),
    {
      id: "changeSchedule",
      method: "PATCH",
      path: "/schedules/:label",
      summary: "Pause or resume a schedule",
      whileSuspended: pausing,
      params,
      body: EnabledInput,
      response: Schedule,
    },
    ({ core, app, params, body }) => enableSchedule(core, app, params.label, body.enabled),
  ),
  route(
    appAccess("notify"),
    {
      id: "putSchedule",
      method: "PUT",
      path: "/schedules/:label",
      summary: "Set a recurring send to an audience, in each recipient's zone",
      params,
      whileSuspended: pausing,
      body: ScheduleInput,
      response: Schedule,
    },
    ({ core, app, params, body }) =>
      app.suspendedAt === null
        ? putSchedule(core, app, params.label, body)
        : enableSchedule(core, app, params.label, false),
  ),
  route(
    appAccess("notify"),
    { id: "deleteSchedule", method: "DELETE", path: "/schedules/:label", summary: "Delete a schedule", params },
    ({ core, app, params }) => deleteSchedule(core, app, params.label),
  ),
];
