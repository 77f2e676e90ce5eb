import { formatBytes } from "@shirase/contract/bytes";
import type { App, Health, Shirase, Stats } from "@shirase/sdk";
import { unless } from "../client.ts";
import { NOT_METERED, used } from "../commands/stats.ts";
import { counted, time } from "../output.ts";
import { type Check, fault, ok, warning } from "./check.ts";
import { isScript, jsonOf, visit } from "./visit.ts";

/** Cron fires every minute. Lower, and one late run would be called a fault. */
const CRON_SILENCE_MS = 3 * 60_000;

/** What needs no key. A service that does not answer gives that one check. */
export async function checkService(url: string): Promise<Check[]> {
  const answer = await visit(`${url}/healthz`, { redirect: "manual" });
  const health = jsonOf<Health & { error: string }>(answer);
  if (health?.status !== "ok") {
    const said = answer.status === 200 ? "is not Shirase's" : answer.said;
    const fix = "Check the URL. If it is right, run `shirase deploy`, or start `shirase dev`.";
    return [fault("service", `${url}/healthz ${said}. ${health?.error ?? ""}`.trim(), fix)];
  }
  // By the server's clock, since this computer's may be wrong.
  const now = Date.parse(answer.headers.get("date") ?? "") || Date.now();
  return [
    ok("service", `${url} answers.`),
    health.cronAt && now - Date.parse(health.cronAt) < CRON_SILENCE_MS
      ? ok("cron", `Cron last ran at ${time(health.cronAt)}.`)
      : fault(
          "cron",
          `Cron ${health.cronAt ? `has not run since ${time(health.cronAt)}` : "has never run"}, so reminders and scheduled sends wait.`,
          "A new trigger can take 15 minutes to start. After that, run `shirase deploy` and read the consumer Worker's logs.",
        ),
    health.stalled
      ? fault(
          "queue",
          "The queue has stalled: work is overdue although it was queued again.",
          "Check in Cloudflare that the queues are not paused, read the consumer Worker's logs, and run `shirase deploy` to attach it again.",
        )
      : ok("queue", "No work has stalled."),
    // Left out by a service that is older than this command.
    ...(health.fullDatabases ?? []).map((id) =>
      fault(
        "database",
        `Database ${id} is nearly full, so its teams cannot send or add data.`,
        "Deploy with more --databases and move a large team, or lower RETENTION_DAYS.",
      ),
    ),
    await checkScripts(url),
    ...(await checkBotRules(url)),
  ];
}

async function checkScripts(url: string): Promise<Check> {
  for (const path of ["/shirase.js", "/shirase-sw.js"]) {
    const script = await visit(url + path);
    if (script.status !== 200 || !isScript(script)) {
      const detail = `${url}${path} ${script.said}, as ${script.type}.`;
      return fault("scripts", detail, "Use the dashboard's URL, or run `shirase deploy` to publish it again.");
    }
  }
  return ok("scripts", "The snippet and the service worker are served.");
}

/** Cloudflare judges a caller by its User-Agent, so the service can answer this command and refuse a customer's server. */
async function checkBotRules(url: string): Promise<Check[]> {
  const response = await visit(`${url}/healthz`, { headers: { "User-Agent": "Python-urllib/3.12" } });
  if (response.status !== 403) return [];
  const fix = "In Cloudflare, turn Browser Integrity Check off for this host, with a configuration rule.";
  return [warning("bot rules", `To Python's urllib, ${url} ${response.said}.`, fix)];
}

export async function checkApp(client: Shirase | undefined): Promise<{ app?: App; checks: Check[] }> {
  const fix = "Make a secret key in the dashboard, and give it to `shirase login` or SHIRASE_API_KEY.";
  if (!client) return { checks: [warning("api key", "There is none, so the app was not checked.", fix)] };
  let app: App;
  try {
    app = await client.apps.current();
  } catch (error) {
    return { checks: [fault("api key", (error as Error).message, fix)] };
  }
  const [{ usage }, { reasons }, letters] = await Promise.all([
    client.stats.get(),
    client.stats.daily({ days: 2 }),
    unless("INSUFFICIENT_SCOPE", client.deadLetters.list({ limit: 1 })),
  ]);
  const failures = reasons.flatMap(({ outcome, count, reason, fix }) =>
    outcome === "failed"
      ? warning(
          "failures",
          `${counted(count, "send")} failed since yesterday. ${reason}.`,
          fix ?? "See `shirase status`.",
        )
      : [],
  );
  const waiting = letters?.data.length
    ? [warning("dead letters", "Some deliveries ran out of retries.", "See `shirase dead-letters`, and replay them.")]
    : [];
  return { app, checks: [ok("api key", `It opens the app ${app.name}.`), checkPlan(usage), ...failures, ...waiting] };
}

function checkPlan({ plan, subscribers, sends, storage = NOT_METERED }: Stats["usage"]): Check {
  const detail = `The ${plan} plan: ${used(subscribers)} subscribers, ${used(sends)} sends this month, ${used(storage, formatBytes)} stored.`;
  const share = Math.max(...[subscribers, sends, storage].map((meter) => meter.used / (meter.limit ?? Infinity)));
  if (share >= 1) return fault("plan", detail, "More are refused. Move to a larger plan.");
  return share >= 0.8 ? warning("plan", detail, "Move to a larger plan before it is full.") : ok("plan", detail);
}
