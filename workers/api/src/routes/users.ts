import { PageQuery, pageOf } from "@shirase/contract/fields";
import { ImportResult } from "@shirase/contract/imports";
import { LIMITS } from "@shirase/contract/limits";
import { OwnDelivery, TracedDelivery } from "@shirase/contract/notifications";
import { UserExport, UserExportQuery } from "@shirase/contract/user-export";
import { User, UserImport, UserInput, UserQuery } from "@shirase/contract/users";
import { getUser, listUsers, putUser } from "@shirase/core/audience/users";
import { traceUser } from "@shirase/core/delivery/log/delivery-log";
import { eraseUser } from "@shirase/core/lifecycle/erase/erase-user";
import { exportUser } from "@shirase/core/lifecycle/export-user";
import { importUsers } from "@shirase/core/lifecycle/import-users";
import { z } from "zod";
import { appAccess, userAccess } from "../http/access.ts";
import { type Route, route } from "../http/route.ts";
import { namedUserAccess, userRoutes } from "../http/user-route.ts";

export const profileRoutes: Route[] = [
  route(
    appAccess("notify"),
    {
      id: "listUsers",
      method: "GET",
      path: "/users",
      summary: "List users by id",
      query: UserQuery,
      response: pageOf(User),
    },
    ({ core, app, query }) => listUsers(core, app, query),
  ),
  route(
    appAccess("notify"),
    {
      id: "importUsers",
      method: "POST",
      path: "/users/import",
      summary: "Import up to 1,000 users with their reminders",
      body: UserImport,
      maxBytes: LIMITS.importRequestBytes,
      response: ImportResult,
    },
    ({ core, app, body }) => importUsers(core, app, body.users, body.dryRun),
  ),
  ...userRoutes(
    { id: "getUser", method: "GET", path: "", summary: "Get a user", response: User },
    ({ core, app, trusted, userId }) =>
      // A valid token names its user, who thereby comes to exist.
      trusted ? getUser(core, app, userId) : putUser(core, app, trusted, userId, {}),
  ),
  ...userRoutes(
    {
      id: "putUser",
      method: "PUT",
      path: "",
      summary: "Set a user's zone, language, tags, attributes or preferences",
      whileSuspended: z.strictObject({ preferences: z.looseObject({}) }),
      body: UserInput,
      response: User,
    },
    ({ core, app, trusted, userId, body }) => putUser(core, app, trusted, userId, body),
  ),
  ...userRoutes(
    { id: "eraseUser", method: "DELETE", path: "", summary: "Erase a user with their devices, reminders and inbox" },
    ({ core, app, trusted, userId }) => eraseUser(core, app, trusted, userId),
  ),
  route(
    namedUserAccess,
    {
      id: "exportUser",
      method: "GET",
      path: "/users/:userId/export",
      summary: "Export all that is held on a user",
      query: UserExportQuery,
      response: UserExport,
    },
    ({ core, app, userId, query }) => exportUser(core, app, userId, query.cursor),
  ),
  route(
    namedUserAccess,
    {
      id: "traceUser",
      method: "GET",
      path: "/users/:userId/deliveries",
      summary: "See what became of each recent notification on a user's devices",
      query: PageQuery,
      response: pageOf(TracedDelivery),
    },
    ({ core, app, userId, query }) => traceUser(core, app, userId, query),
  ),
  route(
    userAccess,
    {
      id: "traceUserAsUser",
      method: "GET",
      path: "/me/deliveries",
      summary: "See what became of each recent notification on your devices",
      query: PageQuery,
      response: pageOf(OwnDelivery),
    },
    async ({ core, app, userId, query }) => {
      const page = await traceUser(core, app, userId, query);
      return { ...page, data: page.data.map(({ title, variant, ...delivery }) => delivery) };
    },
  ),
];
