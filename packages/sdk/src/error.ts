import type { ErrorAnswer } from "./shapes.ts";

/** The API's codes, and the SDK's own for failures that the API did not report. */
export type ErrorCode =
  ErrorAnswer["code"] | "INVALID_CONFIG" | "NETWORK_ERROR" | "TIMEOUT" | "UNEXPECTED_RESPONSE" | "INVALID_SIGNATURE";

export class ShiraseError extends Error {
  override readonly name = "ShiraseError";
  readonly code: ErrorCode;
  /** The HTTP status, if an answer came. */
  declare readonly status?: number;
  declare readonly requestId?: string;
  /** The fields at fault. */
  declare readonly issues?: ErrorAnswer["issues"];
  declare readonly upgradeUrl?: string;
  /** Seconds that the server asked to wait. */
  declare readonly retryAfter?: number;
  /** Of a failed send. Repeating the send with it cannot notify anyone twice. */
  declare readonly idempotencyKey?: string;

  constructor(code: ErrorCode, message: string, details: Partial<Omit<ShiraseError, "code" | "message">> = {}) {
    super(message);
    this.code = code;
    Object.assign(this, Object.fromEntries(Object.entries(details).filter(([, value]) => value !== undefined)));
  }
}
