/** Every error code, with the HTTP status it is answered with. */
export const ERROR_STATUS = {
  MISSING_FIELDS: 400,
  INVALID_INPUT: 400,
  INVALID_URL: 400,
  INVALID_ENDPOINT: 400,
  INVALID_KEYS: 400,
  INVALID_SCOPE: 400,
  TOO_MANY_ENDPOINTS: 400,
  UNAUTHORIZED: 401,
  INVALID_API_KEY: 401,
  INVALID_SESSION: 401,
  INVALID_USER_TOKEN: 401,
  INSUFFICIENT_SCOPE: 403,
  ORIGIN_NOT_ALLOWED: 403,
  PLAN_LIMIT_EXCEEDED: 403,
  TEAM_SUSPENDED: 403,
  NOT_FOUND: 404,
  IDEMPOTENCY_CONFLICT: 409,
  CONFLICT: 409,
  PAYLOAD_TOO_LARGE: 413,
  MONTHLY_LIMIT_EXCEEDED: 429,
  RATE_LIMITED: 429,
  INTERNAL_ERROR: 500,
  PAYMENT_UNAVAILABLE: 503,
  STORAGE_FULL: 507,
} as const;

export type ErrorCode = keyof typeof ERROR_STATUS;

export interface Issue {
  path: string;
  message: string;
}

export interface ErrorBody {
  error: string;
  code: ErrorCode;
  requestId: string;
  issues?: Issue[];
  upgrade_url?: string;
}

/** A refusal whose message is meant for the caller: it says what is wrong and what to do. */
export class ShiraseError extends Error {
  constructor(
    readonly code: ErrorCode,
    message: string,
    readonly details: { issues?: Issue[]; retryAfter?: number; teamToUpgrade?: string } = {},
  ) {
    super(message);
  }
}

export function fieldError(code: ErrorCode, path: string, message: string): ShiraseError {
  return new ShiraseError(code, `${path}: ${message}`, { issues: [{ path, message }] });
}

/** Also the answer for another tenant's id, so that nobody learns whether it exists. */
export function notFound(thing: string): ShiraseError {
  return new ShiraseError("NOT_FOUND", `No such ${thing}. Check its id, and that your key is for the same app.`);
}
