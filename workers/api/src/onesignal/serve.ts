import { ERROR_STATUS, ShiraseError } from "@shirase/contract/errors";
import { parse } from "@shirase/contract/parse";
import { restrictionOf } from "@shirase/core/apps/app";
import { toAudience } from "@shirase/core/audience/audience";
import { repeatedResponse } from "@shirase/core/delivery/accept/accept";
import { acceptSend } from "@shirase/core/delivery/single-send";
import { zoneReader } from "@shirase/core/features/reminders/audience-zones";
import { z } from "zod";
import { authorizeKey } from "../http/access.ts";
import { readJson } from "../http/body.ts";
import type { ApiContext } from "../http/context.ts";
import { OneSignalRequest } from "./request.ts";
import { toSend } from "./send.ts";
import { toLocalTime } from "./timing.ts";

/** Callers compare this text. */
const NOBODY = "All included players are not subscribed";

async function createNotification(c: ApiContext): Promise<object> {
  const { core, app } = await authorizeKey(c, "notify", /^(?:Key|Basic|Bearer) +(\S+)$/i);
  const restriction = restrictionOf(app, true);
  if (restriction) throw restriction;
  const body = await readJson(c);
  const keys = parse(z.object(OneSignalRequest.pick({ idempotency_key: true, external_id: true }).shape), body);
  const theirKey = keys.idempotency_key || keys.external_id;
  // The body is no part of the request's hash: a reused key gets the first result whatever it comes with.
  const repeatable = { key: theirKey ? `onesignal ${theirKey}` : undefined, request: "onesignal" };
  let accepted = await repeatedResponse(core, app, repeatable);
  if (!accepted) {
    const request = parse(OneSignalRequest, body);
    const { to, ...payload } = toSend(request, app.name, core.now());
    const audience = toAudience({ to });
    if (request.delayed_option)
      payload.localTime = toLocalTime(request, core.now(), await zoneReader(core, app)(audience));
    accepted = await acceptSend(core, app, repeatable, payload, audience);
  }
  const { id, status, queued } = accepted;
  return queued === 0 && status !== "scheduled" ? { id: "", errors: [NOBODY] } : { id, external_id: theirKey ?? null };
}

/** OneSignal's create-notification request, answered in its shapes. */
export async function serveOneSignal(c: ApiContext): Promise<Response> {
  try {
    return c.json(await createNotification(c));
  } catch (error) {
    if (!(error instanceof ShiraseError)) throw error;
    if (error.details.retryAfter) c.header("Retry-After", String(error.details.retryAfter));
    return c.json({ errors: [error.message] }, ERROR_STATUS[error.code]);
  }
}
