import { Shirase } from "@shirase/sdk";
import type { Command } from "commander";
import { command } from "../command.ts";
import { findConnection, webUrl } from "../connection.ts";
import type { Check } from "../doctor/check.ts";
import { checkApp, checkService } from "../doctor/deployment.ts";
import { checkProbe } from "../doctor/probe.ts";
import { EXIT } from "../exit.ts";
import { once, wholeNumber } from "../flags.ts";
import { aligned, counted, show } from "../output.ts";

interface DoctorFlags {
  json?: boolean;
  site: boolean;
  publicKey?: string;
  worker?: string;
  email?: string;
  timeout?: number;
}

/** Cron fires every minute, and may be late. */
const PROBE_SECONDS = 90;

export function doctorCommand(): Command {
  return command("doctor [page]", "Check the deployment and the app's site, and say how to mend each fault", [
    "doctor",
    "doctor https://shop.example.com/news",
    "doctor https://shop.example.com --public-key pk_123 --worker /sw.js",
    "doctor --no-site --email operator@example.com",
  ])
    .option("--public-key <key>", "the site's key (default: that of the page's script tag)", once)
    .option("--worker <path>", "the site's worker file (default: that of the page's script tag)", once)
    .option("--no-site", "check only the deployment and the app")
    .option(
      "--email <address>",
      "log in as the operator, and time a probe through each queue, each database and cron; the password is asked for, or read from SHIRASE_PASSWORD",
      once,
    )
    .option("--timeout <seconds>", `how long to wait for the probe (default: ${PROBE_SECONDS})`, wholeNumber)
    .action(async (page: string | undefined, flags: DoctorFlags) => {
      if (page !== undefined && !flags.site) throw new Error("Give either a page or --no-site.");
      if (flags.timeout && !flags.email) throw new Error("--timeout is for the probe, which needs --email.");
      const checks = await examine(page === undefined ? undefined : webUrl(page), flags);
      const healthy = checks.every(({ result }) => result !== "fault");
      show(flags, { ok: healthy, checks }, describe);
      if (!healthy) process.exitCode = EXIT.badOutcome;
    });
}

async function examine(page: URL | undefined, flags: DoctorFlags): Promise<Check[]> {
  const { site, publicKey, worker, email, timeout = PROBE_SECONDS } = flags;
  const { url, apiKey } = findConnection();
  if (!url) throw new Error("Not logged in. Run `shirase login`, or set SHIRASE_URL and SHIRASE_API_KEY.");
  let service = await checkService(url);
  if (service[0]?.result === "fault") return service;
  if (email) {
    const probe = await checkProbe(url, email, timeout);
    // Asked again, since a new deployment's first cron run may have come during the wait.
    service = [...(await checkService(url)), ...probe];
  }

  const client = apiKey ? new Shirase({ url, apiKey, maxRetries: 1 }) : undefined;
  const { app, checks } = await checkApp(client);
  const target = page ?? (app && new URL(app.siteUrl));
  if (!site || !target) return [...service, ...checks];
  const { checkSite } = await import("../doctor/site.ts");
  const options = { service: url, client: app && client, publicKey, worker };
  return [...service, ...checks, ...(await checkSite(target, options))];
}

function describe({ checks }: { checks: Check[] }): string[] {
  const rows = checks.flatMap(({ name, result, detail, fix }) => [
    [result === "fault" ? "FAULT" : result, name, detail],
    ...(fix ? [["", "", `Fix: ${fix}`]] : []),
  ]);
  const count = (result: Check["result"]): string =>
    counted(checks.filter((check) => check.result === result).length, result);
  return [...aligned(rows), "", `${count("fault")}, ${count("warning")}.`];
}
