import { App, AppChange, ExpoAccessToken, IdentitySecret } from "@shirase/contract/apps";
import { changeApp, toAppResponse } from "@shirase/core/apps/apps";
import { readIdentitySecret, rotateIdentitySecret } from "@shirase/core/apps/identity";
import { setExpoAccessToken } from "@shirase/core/features/expo/channel";
import { deleteApp } from "@shirase/core/lifecycle/delete-app";
import { appAccess } from "../http/access.ts";
import { type Route, route } from "../http/route.ts";

export const appRoutes: Route[] = [
  route(
    appAccess("notify"),
    { id: "getOwnApp", method: "GET", path: "/app", summary: "Get the app that the key belongs to", response: App },
    async ({ app }) => toAppResponse(app),
  ),
  route(
    appAccess("full"),
    { id: "getApp", method: "GET", path: "/apps/:appId", summary: "Get an app and its settings", response: App },
    async ({ app }) => toAppResponse(app),
  ),
  route(
    appAccess("full"),
    {
      id: "changeApp",
      method: "PATCH",
      path: "/apps/:appId",
      summary: "Change an app's name, site or settings",
      body: AppChange,
      response: App,
    },
    async ({ core, app, body }) => toAppResponse(await changeApp(core, app, body)),
  ),
  route(
    appAccess("full", "owner"),
    { id: "deleteApp", method: "DELETE", path: "/apps/:appId", summary: "Delete an app and all its data" },
    ({ control, core, app }) => deleteApp(control, core, app),
  ),
  route(
    appAccess("full", "editor"),
    {
      id: "getIdentitySecret",
      method: "GET",
      path: "/identity-secret",
      summary: "Get the secret that signs user tokens",
      response: IdentitySecret,
    },
    async ({ core, app }) => ({ identitySecret: await readIdentitySecret(core, app) }),
  ),
  route(
    appAccess("full"),
    {
      id: "rotateIdentitySecret",
      method: "POST",
      path: "/identity-secret/rotate",
      summary: "Replace the identity secret. Existing user tokens stop working",
      whileSuspended: true,
      response: IdentitySecret,
    },
    async ({ core, app }) => ({ identitySecret: await rotateIdentitySecret(core, app) }),
  ),
  route(
    appAccess("full"),
    {
      id: "setExpoAccessToken",
      method: "PUT",
      path: "/expo-access-token",
      summary: "Set the token for an Expo project with push security",
      body: ExpoAccessToken,
    },
    ({ core, app, body }) => setExpoAccessToken(core, app, body.accessToken),
  ),
  route(
    appAccess("full"),
    {
      id: "deleteExpoAccessToken",
      method: "DELETE",
      path: "/expo-access-token",
      summary: "Remove the Expo access token",
    },
    ({ core, app }) => setExpoAccessToken(core, app, null),
  ),
];
