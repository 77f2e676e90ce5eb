import { ERROR_STATUS, type ErrorBody, ShiraseError } from "@shirase/contract/errors";
import { isFullError, storageFull } from "@shirase/core/platform/database-size";
import { describeError, type Log } from "@shirase/core/platform/log";
import { SettingsError } from "@shirase/core/platform/settings";
import type { ApiContext } from "./context.ts";

function toRefusal(error: Error, c: ApiContext, log: Log): ShiraseError {
  if (error instanceof ShiraseError) return error;
  log("error", "request.failed", { requestId: c.var.requestId, method: c.req.method, error: describeError(error) });
  if (isFullError(error)) return storageFull();
  const message =
    "Shirase failed to handle this request. Try again; the operator finds the cause in the logs by its requestId.";
  return new ShiraseError("INTERNAL_ERROR", error instanceof SettingsError ? error.message : message);
}

export function errorResponse(error: Error, c: ApiContext, log: Log): Response {
  const { code, message, details } = toRefusal(error, c, log);
  const body: ErrorBody = { error: message, code, requestId: c.var.requestId, issues: details.issues };
  if (details.teamToUpgrade)
    body.upgrade_url = `${c.var.control.settings.publicUrl}/plan?team=${details.teamToUpgrade}`;
  if (details.retryAfter) c.header("Retry-After", String(details.retryAfter));
  return c.json(body, ERROR_STATUS[code]);
}
