import { Key } from "@shirase/contract/fields";
import { Accepted, AudienceCount, AudienceInput, Notify, NotifyBatch, NotifyBulk } from "@shirase/contract/notify";
import type { App } from "@shirase/core/apps/app";
import { toAudience } from "@shirase/core/audience/audience";
import { unknownUserIds } from "@shirase/core/audience/unknown-users";
import { countAudience } from "@shirase/core/audience/walk";
import { accept, type Draft } from "@shirase/core/delivery/accept/accept";
import { draftBulk, draftSend } from "@shirase/core/delivery/accept/drafts";
import type { Core } from "@shirase/core/platform/core";
import { z } from "zod";
import { appAccess } from "../http/access.ts";
import { type Route, route, type Spec } from "../http/route.ts";

const headers = z.object({
  "idempotency-key": Key.optional().meta({
    description: "A repeat with the same key gets the first answer and sends nothing.",
  }),
});

function sendRoute<Body extends z.ZodType>(
  spec: Pick<Spec, "id" | "path" | "summary"> & { body: Body },
  draft: (core: Core, app: App, body: z.output<Body>) => Promise<Draft>,
): Route {
  const body: z.ZodType = spec.body;
  return route(
    appAccess("notify"),
    { ...spec, method: "POST", headers, body, response: Accepted, statuses: [202] },
    async (input) => {
      const { c, core, app } = input;
      const repeatable = { key: input.headers["idempotency-key"], request: [spec.id, input.body] };
      const accepted = await accept(core, app, repeatable, () => draft(core, app, input.body as z.output<Body>));
      core.log("info", "notification.accepted", {
        requestId: c.var.requestId,
        appId: app.id,
        notificationId: accepted.id,
        queued: accepted.queued,
      });
      return accepted;
    },
  );
}

export const notifyRoutes: Route[] = [
  sendRoute({ id: "notify", path: "/notify", summary: "Send a notification", body: Notify }, (core, app, body) => {
    const { endpoint, to, exceptUserIds, onlyLocales, ...payload } = body;
    return draftSend(core, app, payload, toAudience({ endpoint, to, exceptUserIds, onlyLocales }));
  }),
  sendRoute(
    {
      id: "notifyBatch",
      path: "/notify/batch",
      summary: "Send one notification to up to 100 endpoints",
      body: NotifyBatch,
    },
    (core, app, { endpoints, payload }) =>
      draftSend(core, app, payload, { kind: "endpoints", endpoints: [...new Set(endpoints)] }, "payload."),
  ),
  sendRoute(
    { id: "notifyBulk", path: "/notify/bulk", summary: "Send up to 500 personal notifications", body: NotifyBulk },
    draftBulk,
  ),
  route(
    appAccess("notify"),
    {
      id: "countAudience",
      method: "POST",
      path: "/audience/count",
      summary: "Count the devices that a send would reach",
      whileSuspended: true,
      body: AudienceInput,
      response: AudienceCount,
    },
    async ({ core, app, body }) => {
      const devices = await countAudience(core, app.id, toAudience(body));
      const unknown = await unknownUserIds(core, app.id, body.to?.userIds ?? []);
      return unknown.length > 0 ? { devices, unknownUserIds: unknown } : { devices };
    },
  ),
];
