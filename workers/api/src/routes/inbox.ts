import { Key } from "@shirase/contract/fields";
import {
  InboxPage,
  InboxQuery,
  InboxTicket,
  ReadAll,
  ResourceChange,
  ResourceState,
  Unread,
} from "@shirase/contract/inbox";
import { resolveResource, setAccess } from "@shirase/core/features/inbox/access";
import { markAllRead, markRead, markUnread, readInbox, setArchived } from "@shirase/core/features/inbox/inbox";
import { issueTicket } from "@shirase/core/features/inbox/tickets";
import { z } from "zod";
import { appAccess, userAccess } from "../http/access.ts";
import { orEmpty } from "../http/body.ts";
import { type Route, route } from "../http/route.ts";
import { userRoutes } from "../http/user-route.ts";

const ofResource = { method: "POST", params: z.object({ resource: Key }), response: ResourceState } as const;

export const inboxRoutes: Route[] = [
  ...userRoutes(
    {
      id: "getInbox",
      method: "GET",
      path: "/inbox",
      summary: "Get a page of a user's inbox, and the unread count",
      query: InboxQuery,
      response: InboxPage,
    },
    ({ core, app, userId, query }) => readInbox(core, { app, userId }, query),
  ),
  ...userRoutes(
    {
      id: "markAllRead",
      method: "POST",
      path: "/inbox/read-all",
      summary: "Mark every entry read, or those up to one or about a resource",
      whileSuspended: true,
      body: orEmpty(ReadAll),
      response: Unread,
    },
    ({ core, app, userId, body }) => markAllRead(core, { app, userId }, body),
  ),
  ...userRoutes(
    {
      id: "markRead",
      method: "POST",
      path: "/inbox/:id/read",
      summary: "Mark an entry read",
      whileSuspended: true,
      response: Unread,
    },
    ({ core, app, userId, params }) => markRead(core, { app, userId }, params.id),
  ),
  ...userRoutes(
    {
      id: "markUnread",
      method: "POST",
      path: "/inbox/:id/unread",
      summary: "Mark an entry unread",
      whileSuspended: true,
      response: Unread,
    },
    ({ core, app, userId, params }) => markUnread(core, { app, userId }, params.id),
  ),
  ...userRoutes(
    {
      id: "archiveEntry",
      method: "POST",
      path: "/inbox/:id/archive",
      summary: "Take an entry off the list",
      whileSuspended: true,
      response: Unread,
    },
    ({ core, app, userId, params }) => setArchived(core, { app, userId }, params.id, true),
  ),
  ...userRoutes(
    {
      id: "unarchiveEntry",
      method: "POST",
      path: "/inbox/:id/unarchive",
      summary: "Put an archived entry back on the list",
      whileSuspended: true,
      response: Unread,
    },
    ({ core, app, userId, params }) => setArchived(core, { app, userId }, params.id, false),
  ),
  route(
    userAccess,
    {
      id: "createInboxTicket",
      method: "POST",
      path: "/me/inbox/ticket",
      summary: "Get the URL of a WebSocket that says when the inbox changes",
      whileSuspended: true,
      response: InboxTicket,
    },
    ({ c, core, app, userId }) => issueTicket(core, { app, userId }, c.req.header("Shirase-User") as string),
  ),
  route(
    appAccess("notify"),
    {
      ...ofResource,
      id: "revokeResource",
      path: "/resources/:resource/revoke",
      summary: "Hide a resource's inbox entries and stop its pushes",
      whileSuspended: true,
      body: ResourceChange,
    },
    async ({ core, app, params: { resource }, body }) => {
      await setAccess(core, app, resource, true, body.userIds);
      return { resource, state: "revoked" as const };
    },
  ),
  route(
    appAccess("notify"),
    {
      ...ofResource,
      id: "restoreResource",
      path: "/resources/:resource/restore",
      summary: "Undo a revoke",
      body: ResourceChange,
    },
    async ({ core, app, params: { resource }, body }) => {
      await setAccess(core, app, resource, false, body.userIds);
      return { resource, state: "restored" as const };
    },
  ),
  route(
    appAccess("notify"),
    {
      ...ofResource,
      id: "resolveResource",
      path: "/resources/:resource/resolve",
      summary: "Stop a resource's waiting pushes, and keep its inbox entries",
      whileSuspended: true,
      body: z.strictObject({}),
    },
    async ({ core, app, params: { resource } }) => {
      await resolveResource(core, app, resource);
      return { resource, state: "resolved" as const };
    },
  ),
];
