import { Key } from "@shirase/contract/fields";
import { Accepted, AudienceCount, CountInput, Notify, NotifyBatch, NotifyBulk } from "@shirase/contract/notify";
import type { App } from "@shirase/core/apps/app";
import { toAudience } from "@shirase/core/audience/audience";
import { countAudience } from "@shirase/core/audience/count";
import { estimateAudience } from "@shirase/core/audience/estimate";
import { unknownUserIds } from "@shirase/core/audience/unknown-users";
import type { Repeatable } from "@shirase/core/delivery/accept/accept";
import { accept } from "@shirase/core/delivery/accept/accept";
import { draftBulk } from "@shirase/core/delivery/accept/drafts";
import { acceptSend } from "@shirase/core/delivery/single-send";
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
  take: (core: Core, app: App, repeatable: Repeatable, body: z.output<Body>) => Promise<Accepted>,
): Route {
  const body: z.ZodType = spec.body;
  return route(
    appAccess("notify"),
    { ...spec, method: "POST", headers, body, response: Accepted, statuses: [202] },
    async (input) => {
      const { c, core, app } = input;
      const repeatable = { key: input.headers["idempotency-key"], request: [spec.id, input.body] };
      const accepted = await take(core, app, repeatable, input.body as z.output<Body>);
      core.log("info", "notification.accepted", {
        requestId: c.var.requestId,
        appId: app.id,
        actor: "id" in core.actor ? core.actor.id : core.actor.type,
        notificationId: accepted.id,
        queued: accepted.queued,
      });
      return accepted;
    },
  );
}

export const notifyRoutes: Route[] = [
  sendRoute(
    { id: "notify", path: "/notify", summary: "Send a notification", body: Notify },
    (core, app, repeatable, body) => {
      const { endpoint, to, exceptUserIds, onlyLocales, ...payload } = body;
      return acceptSend(core, app, repeatable, payload, toAudience({ endpoint, to, exceptUserIds, onlyLocales }));
    },
  ),
  sendRoute(
    {
      id: "notifyBatch",
      path: "/notify/batch",
      summary: "Send one notification to up to 100 endpoints",
      body: NotifyBatch,
    },
    (core, app, repeatable, { endpoints, payload }) =>
      acceptSend(core, app, repeatable, payload, { kind: "endpoints", endpoints: [...new Set(endpoints)] }, "payload."),
  ),
  sendRoute(
    { id: "notifyBulk", path: "/notify/bulk", summary: "Send up to 500 personal notifications", body: NotifyBulk },
    (core, app, repeatable, body) => accept(core, app, repeatable, () => draftBulk(core, app, body)),
  ),
  route(
    appAccess("notify", "viewer"),
    {
      id: "countAudience",
      method: "POST",
      path: "/audience/count",
      summary: "Count the devices that a send would reach",
      whileSuspended: true,
      body: CountInput,
      response: AudienceCount,
    },
    async ({ core, app, body }) => {
      const audience = toAudience(body);
      const count = body.estimate
        ? await estimateAudience(core, app.id, audience)
        : { devices: await countAudience(core, app.id, audience), exact: true };
      const unknown = await unknownUserIds(core, app.id, body.to?.userIds ?? []);
      return unknown.length > 0 ? { ...count, unknownUserIds: unknown } : count;
    },
  ),
];
