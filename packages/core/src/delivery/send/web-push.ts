import { LIMITS } from "@shirase/contract/limits";
import { encodePush } from "@shirase/contract/wire";
import { buildPushRequest, MAX_PLAINTEXT_BYTES, topicFor } from "@shirase/webpush";
import { pushServiceOf } from "../../audience/push-services.ts";
import type { Core } from "../../platform/core.ts";
import { post } from "../../platform/post.ts";
import type { Channel, Push, Transmit } from "./channel.ts";
import type { Device } from "./claim.ts";
import { classify, type PushResult } from "./push-results.ts";
import { authorizationsFor } from "./vapid-tokens.ts";

/** WNS gives its reason in headers, with an empty body. */
const REASON_HEADERS = ["X-WNS-Error-Description", "X-WNS-Status", "X-WNS-NotificationStatus"];

function originOf({ endpoint }: Device): string {
  return new URL(endpoint).origin;
}

async function readResult(core: Core, response: Response, endpoint: string): Promise<PushResult> {
  if (response.ok) {
    await response.body?.cancel();
    return classify(response, "", core.now());
  }
  // The status is the answer even if the body never arrives.
  const body = await response.text().catch(() => "");
  const words = REASON_HEADERS.map((name) => response.headers.get(name)).find(Boolean) ?? body;
  return classify(response, words.replaceAll(endpoint, "…"), core.now());
}

/** A batch of reminders has the same few labels hundreds of times. */
function rememberingTopics(): typeof topicFor {
  const topics = new Map<string, Promise<string>>();
  return (collapseKey) => {
    const topic = topics.get(collapseKey) ?? topicFor(collapseKey);
    topics.set(collapseKey, topic);
    return topic;
  };
}

async function prepare(core: Core, push: Push, authorization: string, topicOf: typeof topicFor): Promise<Transmit> {
  const { device, urgency, collapseKey } = push;
  const service = pushServiceOf(core.settings, device.endpoint);
  if (!service) return async () => [{ verdict: "failed", code: "unknown_service" }];
  const envelope = { ...push.envelope, receiptInLinks: service === "apple" };
  const room = service === "mozilla" ? LIMITS.androidFirefoxPushBytes : LIMITS.pushBytes;
  const payload = encodePush(push.content, envelope, device.format, room);
  // It fitted when it was accepted, but the site's URL or the private wording can have grown since.
  if (payload.length > MAX_PLAINTEXT_BYTES)
    return async () => [{ verdict: "failed", code: "too_large", detail: `${payload.length} bytes` }];

  const keys = { p256dh: device.p256dh as string, auth: device.auth as string };
  const topic = collapseKey === undefined ? undefined : await topicOf(collapseKey);
  const request = await buildPushRequest({ keys, payload, authorization, ttl: push.ttl(), urgency, topic });
  return async () => {
    // It may have waited for a connection since.
    request.headers.TTL = String(push.ttl());
    const reply = await post(core, device.endpoint, request, core.settings.sendTimeoutMs, (response) =>
      readResult(core, response, device.endpoint),
    );
    return ["result" in reply ? reply.result : { verdict: "retry", ...reply }];
  };
}

export const webPush: Channel = {
  pushesPerRequest: 1,

  /** WNS has dozens of hosts, which hang and throttle together. So a known service goes by its name. */
  origin(core, device) {
    const service = pushServiceOf(core.settings, device.endpoint) ?? "other";
    return service === "other" ? originOf(device) : service;
  },

  async open(core, { app }, devices) {
    const authorizations = await authorizationsFor(
      core,
      app.id,
      devices.map((device) => ({ vapidKeyId: device.vapidKeyId as string, origin: originOf(device) })),
    );
    const byDevice = new Map(devices.map((device, index) => [device, authorizations[index]]));
    const topicOf = rememberingTopics();
    return (pushes) => {
      const [push] = pushes as [Push];
      return prepare(core, push, byDevice.get(push.device) as string, topicOf);
    };
  },
};
