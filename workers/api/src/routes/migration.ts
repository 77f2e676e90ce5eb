import { ExportedSubscription, ExportedUser } from "@shirase/contract/exports";
import { PageQuery, pageOf } from "@shirase/contract/fields";
import { ImportedVapidKey, VapidKey, VapidKeyInput, VapidKeyPair } from "@shirase/contract/vapid-keys";
import { exportVapidKeys, listVapidKeys, rotateVapidKey } from "@shirase/core/apps/vapid-keys";
import { importVapidKey } from "@shirase/core/audience/import-vapid-key";
import { exportSubscriptions, exportUsers } from "@shirase/core/lifecycle/exports";
import { appAccess } from "../http/access.ts";
import { type Route, route } from "../http/route.ts";

export const migrationRoutes: Route[] = [
  route(
    appAccess("full"),
    {
      id: "listVapidKeys",
      method: "GET",
      path: "/vapid-keys",
      summary: "List the VAPID keys, with how many devices remain on each",
      response: pageOf(VapidKey),
    },
    ({ core, app }) => listVapidKeys(core, app),
  ),
  route(
    appAccess("full"),
    {
      id: "importVapidKey",
      method: "PUT",
      path: "/vapid-key",
      summary: "Import a VAPID pair and make it current",
      body: VapidKeyInput,
      response: ImportedVapidKey,
    },
    ({ core, app, body }) => importVapidKey(core, app, body),
  ),
  route(
    appAccess("full"),
    {
      id: "rotateVapidKey",
      method: "POST",
      path: "/vapid-key/rotate",
      summary: "Make a new VAPID pair current. Each device keeps its own until the snippet moves it",
      response: VapidKeyPair.pick({ publicKey: true }),
    },
    ({ core, app }) => rotateVapidKey(core, app),
  ),
  route(
    appAccess("full", "owner"),
    {
      id: "exportVapidKeys",
      method: "GET",
      path: "/export/vapid-keys",
      summary: "Export the VAPID pairs, the current one last",
      response: pageOf(VapidKeyPair),
    },
    ({ core, app }) => exportVapidKeys(core, app),
  ),
  route(
    appAccess("full", "editor"),
    {
      id: "exportSubscriptions",
      method: "GET",
      path: "/export/subscriptions",
      summary: "Export subscriptions with their keys, as the import takes them",
      query: PageQuery,
      response: pageOf(ExportedSubscription),
    },
    ({ core, app, query }) => exportSubscriptions(core, app, query),
  ),
  route(
    appAccess("full", "editor"),
    {
      id: "exportUsers",
      method: "GET",
      path: "/export/users",
      summary: "Export users with their reminders, as the import takes them",
      query: PageQuery,
      response: pageOf(ExportedUser),
    },
    ({ core, app, query }) => exportUsers(core, app, query),
  ),
];
