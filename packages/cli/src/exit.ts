import { ShiraseError } from "@shirase/sdk";

export const EXIT = {
  /** The command was mistyped, refused or not answered. */
  failed: 1,
  /** The command ran, and a notification did not arrive or `doctor` found a fault. */
  badOutcome: 2,
  /** `--wait` ended before the notification did. */
  unfinished: 3,
} as const;

export function describeFailure(error: Error): string[] {
  if (!(error instanceof ShiraseError)) return `error: ${error.message}`.split("\n");
  const { message, code, status = 500, requestId, issues = [], upgradeUrl, idempotencyKey } = error;
  return [
    `error: ${message}`,
    ...issues.map((issue) => `${issue.path}: ${issue.message}`).filter((line) => !message.includes(line)),
    ...(upgradeUrl ? [`Upgrade at ${upgradeUrl}`] : []),
    ...(idempotencyKey && status >= 500
      ? [`If it was accepted all the same, repeating it with --idempotency-key ${idempotencyKey} sends nothing twice.`]
      : []),
    requestId ? `(${code}, request ${requestId})` : `(${code})`,
  ];
}
