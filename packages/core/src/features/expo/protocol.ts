import { resolveContent, translate } from "@shirase/contract/wire";
import { topicFor } from "@shirase/webpush";
import { z } from "zod";
import type { Push } from "../../delivery/send/channel.ts";
import { classify, type PushResult, toDetail } from "../../delivery/send/push-results.ts";
import type { Core } from "../../platform/core.ts";
import { post } from "../../platform/post.ts";

/** A ticket or a receipt. */
export const Result = z.object({
  status: z.enum(["ok", "error"]),
  id: z.string().optional(),
  message: z.string().optional(),
  details: z.object({ error: z.string().optional() }).nullish(),
});
type Result = z.output<typeof Result>;

const Reply = z.object({
  data: z.unknown().optional(),
  errors: z
    .array(z.object({ code: z.string(), message: z.string().optional(), details: z.unknown().optional() }))
    .optional(),
});
export type Reply = z.output<typeof Reply> & { failure?: PushResult };

/** Any other error is a plain refusal. */
const ERRORS: Record<string, Pick<PushResult, "verdict" | "code">> = {
  DeviceNotRegistered: { verdict: "gone", code: "gone" },
  MessageTooBig: { verdict: "failed", code: "too_large" },
  MessageRateExceeded: { verdict: "wait", code: "throttled" },
  MismatchSenderId: { verdict: "failed", code: "credentials_refused" },
  InvalidCredentials: { verdict: "failed", code: "credentials_refused" },
  ExpoError: { verdict: "retry", code: "service_error" },
  ProviderError: { verdict: "retry", code: "service_error" },
};

const PRIORITIES = { "very-low": "normal", low: "normal", normal: "default", high: "high" } as const;

export async function toExpoMessage({ device, content, envelope, ttl, urgency, collapseKey }: Push): Promise<object> {
  const { title, body, navigate, tag, image, data } = resolveContent(content, envelope);
  const link = translate(content, envelope.locale).url && navigate;
  const { sound = content.silent ? null : "default", channelId, url = link } = content.expo ?? {};
  // Expo takes only an object.
  const own = typeof data === "object" && !Array.isArray(data) ? data : { value: data };
  return {
    to: device.endpoint,
    title,
    body,
    data: { ...own, ...(url && { url }), shirase: { receipt: envelope.receipt, inbox: envelope.inbox } },
    ttl: ttl(),
    tag,
    sound: sound ?? undefined,
    channelId,
    priority: urgency && PRIORITIES[urgency],
    // APNs takes a collapse id of 64 bytes at most.
    collapseId: collapseKey && (await topicFor(collapseKey)),
    badge: content.appBadge,
    richContent: image && { image },
    // iOS shows an image only through the app's notification service extension, which this lets run.
    mutableContent: image ? true : undefined,
  };
}

/** Expo quotes the token, which is as private as an endpoint. */
function withoutTokens(text: string): string {
  return text.replace(/Expo(nent)?PushToken\[[^\]]*\]|[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}/gi, "…");
}

export function errorOf({ message = "", details }: Result): PushResult {
  const name = details?.error ?? "";
  const known = Object.hasOwn(ERRORS, name) ? ERRORS[name] : undefined;
  return {
    verdict: "failed",
    code: "refused",
    ...known,
    httpStatus: 200,
    detail: toDetail(withoutTokens(`${name} ${message}`)),
  };
}

/** The whole request's status says nothing of any one token, so it never ends `gone`. */
function failureOf(core: Core, response: Response, words: string): PushResult {
  const result = classify(response, withoutTokens(words), core.now());
  if (result.code === "vapid_refused") return { ...result, code: "credentials_refused" };
  if (result.verdict === "gone") return { ...result, verdict: "failed", code: "refused" };
  return result.verdict === "sent" ? { ...result, verdict: "retry", code: "service_error" } : result;
}

export type CallExpo = (route: "send" | "getReceipts", body: unknown, timeoutMs: number) => Promise<Reply>;

export function expoClient(core: Core, accessToken: string | null): CallExpo {
  const headers = {
    "Content-Type": "application/json",
    Accept: "application/json",
    ...(accessToken && { Authorization: `Bearer ${accessToken}` }),
  };
  return async (route, body, timeoutMs) => {
    const url = `${core.settings.expoUrl}/--/api/v2/push/${route}`;
    const answered = await post(
      core,
      url,
      { headers, body: JSON.stringify(body) },
      timeoutMs,
      async (response): Promise<Reply> => {
        // A proxy's error page is no JSON, and its status still tells what to do.
        const reply = Reply.safeParse(await response.json().catch(() => ({}))).data ?? {};
        const words = reply.errors?.map(({ code, message = "" }) => `${code} ${message}`).join("; ") ?? "";
        return response.ok && reply.data !== undefined
          ? reply
          : { ...reply, failure: failureOf(core, response, words) };
      },
    );
    return "result" in answered ? answered.result : { failure: { verdict: "retry", ...answered } };
  };
}
