/** The route under /api/auth that takes what someone typed: an app's six digits, or else a recovery code. */
export function secondFactorPath(code: string): string {
  return /^[\d\s]+$/.test(code) ? "/two-factor/verify-totp" : "/two-factor/verify-backup-code";
}
