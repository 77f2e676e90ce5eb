const TOKEN = /--[^\n]*|'[^']*'|"[^"]*"|`[^`]*`|\bBEGIN[ \n]|\bEND\b|;|\w+|./gs;

/**
 * Splits SQL with the faults that are reported of D1's HTTP API (cloudflare/workers-sdk 4998, 14991 and 15314): a
 * trigger's body is known only by an upper-case BEGIN that no CR follows, and ends at the first END, even a CASE's.
 */
export function splitAsD1Does(sql: string): string[] {
  const statements = [""];
  let inBody = false;
  for (const [token] of sql.matchAll(TOKEN)) {
    if (/^BEGIN\s$/.test(token) || token === "END") inBody = token !== "END";
    if (token === ";" && !inBody) statements.push("");
    else if (!token.startsWith("--")) statements[statements.length - 1] += token;
  }
  if (statements.some((statement) => Buffer.byteLength(statement) > 100_000)) throw new Error("statement too long");
  return statements.filter((statement) => statement.trim());
}
