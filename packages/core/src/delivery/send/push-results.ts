import type { ReasonCode } from "@shirase/contract/reasons";
import type { Core } from "../../platform/core.ts";
import { type Delivery, isExhausted, mark } from "../store/deliveries.ts";
import { defer } from "../store/policy.ts";

/** What came of one push. `retry` spends one of the three retries; `wait` spends none; `postponed` was not even tried. */
export interface PushResult {
  verdict: "sent" | "gone" | "failed" | "retry" | "wait" | "postponed";
  code: ReasonCode;
  httpStatus?: number;
  /** The push service's own words. */
  detail?: string;
  retryAfterMs?: number;
  /** With `sent`: what to ask the channel about later, and when. */
  ticket?: { id: string; confirmAt: number };
}

type Rule = [applies: (status: number, detail: string) => boolean, verdict: PushResult["verdict"], code: ReasonCode];

/** The first rule that applies holds. */
const RULES: Rule[] = [
  [(status) => status >= 200 && status < 300, "sent", "accepted"],
  [(status) => status === 404 || status === 410, "gone", "gone"],
  // FCM is reported to say this of a subscription for which no retry ever succeeds.
  [(status, detail) => status >= 500 && /permanent internal error/i.test(detail), "failed", "refused"],
  [(status) => status === 408 || status >= 500, "retry", "service_error"],
  // WNS throttles with 406.
  [(status) => status === 429 || status === 406, "wait", "throttled"],
  // For a wrong key FCM answers 403, Mozilla 401, and Apple 400 with VapidPkHashMismatch.
  [
    (status, detail) => status === 401 || status === 403 || (status === 400 && /vapid|jwt|authoriz/i.test(detail)),
    "failed",
    "vapid_refused",
  ],
  [(status) => status === 413, "failed", "too_large"],
  [(status) => status >= 300 && status < 400, "failed", "redirected"],
];

const DEFAULT_WAIT = 60_000;
const MIN_WAIT = 1000;
const MAX_DETAIL = 200;
/** Spreads the retries of batches that failed together. */
const JITTER = 0.2;

function readRetryAfter(header: string | null, now: number): number | undefined {
  const wait = /^\d+(\.\d+)?$/.test(header ?? "") ? Number(header) * 1000 : Date.parse(header ?? "") - now;
  return Number.isNaN(wait) ? undefined : Math.max(MIN_WAIT, Math.ceil(wait));
}

export function toDetail(words: string): string {
  return words.replace(/\s+/g, " ").trim().slice(0, MAX_DETAIL).toWellFormed();
}

/** Reads an HTTP status as `RULES` says. `words` is whatever the service gave as its reason. */
export function classify(response: Response, words: string, now: number): PushResult {
  const detail = toDetail(words);
  const [, verdict = "failed", code = "refused"] = RULES.find(([applies]) => applies(response.status, detail)) ?? [];
  return {
    verdict,
    code,
    httpStatus: response.status,
    detail,
    retryAfterMs: readRetryAfter(response.headers.get("Retry-After"), now),
  };
}

/** When a throttled push may be tried again. */
export function waitUntil(result: PushResult, now: number): number {
  return now + (result.retryAfterMs ?? DEFAULT_WAIT);
}

export function applyResult(core: Core, delivery: Delivery, result: PushResult, chance: number): void {
  if (result.verdict !== "postponed")
    Object.assign(delivery, { attempts: delivery.attempts + 1, httpStatus: result.httpStatus ?? null });
  applyVerdict(core, delivery, result, chance);
}

/** Moves a pending delivery on. `chance`, from 0 to 1, sets the jitter. */
export function applyVerdict(core: Core, delivery: Delivery, result: PushResult, chance: number): void {
  const { verdict, code, ticket } = result;
  const detail = result.detail || null;
  const now = core.now();

  if (verdict === "wait" || verdict === "postponed") {
    defer(delivery, waitUntil(result, now), code, detail);
  } else if (verdict === "retry") {
    const delay = (core.settings.retryDelaysMs[delivery.failures++] ?? 0) * (1 + JITTER * chance);
    if (isExhausted(delivery)) Object.assign(delivery, { code, detail, notBefore: now });
    else defer(delivery, now + Math.round(Math.max(delay, result.retryAfterMs ?? 0)), code, detail);
  } else {
    mark(delivery, verdict, code, detail);
    if (ticket) Object.assign(delivery, { ticket: ticket.id, notBefore: ticket.confirmAt });
  }
}
