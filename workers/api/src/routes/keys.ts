import { ApiKey, CreatedKey, KeyInput } from "@shirase/contract/apps";
import { PageQuery, pageOf } from "@shirase/contract/fields";
import { createKey, listKeys, revokeKey } from "@shirase/core/apps/api-keys";
import { appAccess } from "../http/access.ts";
import { idempotencyHeader } from "../http/idempotency.ts";
import { type Route, route } from "../http/route.ts";

export const keyRoutes: Route[] = [
  route(
    appAccess("full"),
    {
      id: "listKeys",
      method: "GET",
      path: "/keys",
      summary: "List API keys",
      query: PageQuery,
      response: pageOf(ApiKey),
    },
    ({ core, app, query }) => listKeys(core, app, query),
  ),
  route(
    appAccess("full"),
    {
      id: "createKey",
      method: "POST",
      path: "/keys",
      summary: "Make an API key",
      headers: idempotencyHeader("A repeat with the same key and body makes no second API key, and gets 409."),
      body: KeyInput,
      response: CreatedKey,
      statuses: [201],
    },
    ({ control, core, app, headers, body }) => createKey(control, core, app, body, headers["idempotency-key"]),
  ),
  route(
    appAccess("full"),
    { id: "revokeKey", method: "DELETE", path: "/keys/:id", summary: "Revoke an API key at once" },
    ({ control, core, app, params }) => revokeKey(control, core, app, params.id),
  ),
];
