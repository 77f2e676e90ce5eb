import { renderPush } from "@shirase/contract/wire";
import { buildPushRequest, MAX_PLAINTEXT_BYTES, topicFor } from "@shirase/webpush";
import { pushServiceOf } from "../audience/push-services.ts";
import type { Core } from "../platform/core.ts";
import { post } from "../platform/post.ts";
import { type Answer, classify } from "./answers.ts";
import type { Channel, Push } from "./channel.ts";
import type { Device } from "./claim.ts";
import { authorizationsFor } from "./vapid-tokens.ts";

const encoder = new TextEncoder();
/** WNS gives its reason in headers, with an empty body. */
const REASON_HEADERS = ["X-WNS-Error-Description", "X-WNS-Status", "X-WNS-NotificationStatus"];

function originOf({ endpoint }: Device): string {
  return new URL(endpoint).origin;
}

async function readAnswer(core: Core, response: Response, endpoint: string): Promise<Answer> {
  if (response.ok) {
    await response.body?.cancel();
    return classify(response, "", core.now());
  }
  // The status is the answer even if the body never arrives.
  const body = await response.text().catch(() => "");
  const words = REASON_HEADERS.map((name) => response.headers.get(name)).find(Boolean) ?? body;
  return classify(response, words.replaceAll(endpoint, "…"), core.now());
}

async function send(core: Core, push: Push, authorization: string): Promise<Answer> {
  const { device, ttl, urgency, collapseKey } = push;
  if (!pushServiceOf(core.settings, device.endpoint)) {
    return { verdict: "failed", code: "unknown_service" };
  }
  const payload = encoder.encode(renderPush(push.content, push.envelope, device.format));
  // It fitted when it was accepted, but the site's URL or the private wording can have grown since.
  if (payload.length > MAX_PLAINTEXT_BYTES)
    return { verdict: "failed", code: "too_large", detail: `${payload.length} bytes` };

  const keys = { p256dh: device.p256dh as string, auth: device.auth as string };
  const topic = collapseKey === undefined ? undefined : await topicFor(collapseKey);
  const request = await buildPushRequest({ keys, payload, authorization, ttl, urgency, topic });
  const reply = await post(core, device.endpoint, request, core.settings.sendTimeoutMs, (response) =>
    readAnswer(core, response, device.endpoint),
  );
  return "result" in reply ? reply.result : { verdict: "retry", ...reply };
}

export const webPush: Channel = {
  pushesPerRequest: 1,
  origin: (_, device) => originOf(device),
  async open(core, { app }, devices) {
    const audienceOf = (device: Device): [string, string] => [device.vapidKeyId as string, originOf(device)];
    const authorization = await authorizationsFor(core, app.id, devices.map(audienceOf));
    return (pushes) => Promise.all(pushes.map((push) => send(core, push, authorization(...audienceOf(push.device)))));
  },
};
