import { buildPushPayload } from "@block65/webcrypto-web-push";
import { buildPushHTTPRequest } from "@pushforge/builder";
import { buildPushRequest, type SubscriptionKeys, type VapidKeys, vapidAuthorization } from "@shirase/webpush";

interface Job {
  builder: keyof typeof BUILDERS;
  subscriptions: { endpoint: string; keys: SubscriptionKeys }[];
  payload: Record<string, string>;
  vapid: VapidKeys & { jwk: JsonWebKey };
}

type Build = (subscription: Job["subscriptions"][number], index: number) => Promise<unknown>;

const subject = "mailto:push@example.com";
const ttl = 3600;
const ECDH = { name: "ECDH", namedCurve: "P-256" };

function authorize({ vapid }: Job, audience: string): Promise<string> {
  return vapidAuthorization({ keys: vapid, audience, subject, expiresAt: Date.now() / 1000 + ttl });
}

function encode({ payload }: Job): Uint8Array {
  return new TextEncoder().encode(JSON.stringify(payload));
}

/** Each is used as its own manual shows. The two libraries sign a VAPID token for every request, and cannot reuse one. */
const BUILDERS = {
  shirase(job: Job): Build {
    let token: Promise<string> | undefined;
    return async ({ endpoint, keys }) => {
      token ??= authorize(job, endpoint);
      return buildPushRequest({ keys, payload: encode(job), authorization: await token, ttl });
    };
  },
  "shirase, signing each time":
    (job: Job): Build =>
    async ({ endpoint, keys }) =>
      buildPushRequest({ keys, payload: encode(job), authorization: await authorize(job, endpoint), ttl }),
  pushforge:
    ({ vapid, payload }: Job): Build =>
    (subscription) =>
      buildPushHTTPRequest({
        privateJWK: vapid.jwk,
        subscription,
        message: { payload, adminContact: subject, options: { ttl } },
      }),
  block65:
    ({ vapid, payload }: Job): Build =>
    (subscription) =>
      buildPushPayload(
        { data: payload, options: { ttl } },
        { ...subscription, expirationTime: null },
        { ...vapid, subject },
      ),
  /** What RFC 8291 asks of the curve, and nothing else. */
  p256({ subscriptions }: Job): Build {
    const points = subscriptions.map(({ keys }) =>
      Uint8Array.from(atob(keys.p256dh.replaceAll("-", "+").replaceAll("_", "/")), (byte) => byte.charCodeAt(0)),
    );
    return async (_, index) => {
      const sender = (await crypto.subtle.generateKey(ECDH, false, ["deriveBits"])) as CryptoKeyPair;
      const recipient = await crypto.subtle.importKey("raw", points[index] as Uint8Array, ECDH, true, []);
      const agreement = { name: "ECDH", public: recipient };
      return crypto.subtle.deriveBits(agreement, sender.privateKey, 256);
    };
  },
};

/** Answers with the microseconds for one request. A local workerd's clock runs freely, unlike Cloudflare's. */
export default {
  async fetch(request) {
    const job = await request.json<Job>();
    const build = BUILDERS[job.builder](job);
    const started = performance.now();
    for (const [index, subscription] of job.subscriptions.entries()) await build(subscription, index);
    return Response.json(((performance.now() - started) * 1000) / job.subscriptions.length);
  },
} satisfies ExportedHandler;
