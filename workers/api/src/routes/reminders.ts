import { Name, PageQuery, pageOf } from "@shirase/contract/fields";
import { Preview, PreviewInput, Reminder, ReminderInput, Schedule, ScheduleInput } from "@shirase/contract/reminders";
import { deleteReminder, listReminders, putReminder, skipReminder } from "@shirase/core/features/reminders/reminders";
import {
  deleteSchedule,
  listSchedules,
  previewOccurrences,
  putSchedule,
} from "@shirase/core/features/reminders/schedules";
import { z } from "zod";
import { appAccess } from "../http/access.ts";
import { type Route, route } from "../http/route.ts";
import { userRoutes } from "../http/user-route.ts";

const params = z.object({ label: Name });

export const reminderRoutes: Route[] = [
  ...userRoutes(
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
  ...userRoutes(
    {
      id: "putReminder",
      method: "PUT",
      path: "/reminders/:label",
      summary: "Set a recurring reminder",
      params,
      body: ReminderInput,
      response: Reminder,
    },
    ({ core, app, userId, params, body }) => putReminder(core, app, { ...body, userId, label: params.label }),
  ),
  ...userRoutes(
    { id: "deleteReminder", method: "DELETE", path: "/reminders/:label", summary: "Delete a reminder", params },
    ({ core, app, userId, params }) => deleteReminder(core, app, userId, params.label),
  ),
  ...userRoutes(
    {
      id: "skipReminder",
      method: "POST",
      path: "/reminders/:label/skip",
      summary: "Skip a reminder's next occurrence",
      whileSuspended: true,
      params,
      response: Reminder,
    },
    ({ core, app, userId, params }) => skipReminder(core, app, userId, params.label),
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
      id: "putSchedule",
      method: "PUT",
      path: "/schedules/:label",
      summary: "Set a recurring send to an audience, in each recipient's zone",
      params,
      body: ScheduleInput,
      response: Schedule,
    },
    ({ core, app, params, body }) => putSchedule(core, app, params.label, body),
  ),
  route(
    appAccess("notify"),
    { id: "deleteSchedule", method: "DELETE", path: "/schedules/:label", summary: "Delete a schedule", params },
    ({ core, app, params }) => deleteSchedule(core, app, params.label),
  ),
];
