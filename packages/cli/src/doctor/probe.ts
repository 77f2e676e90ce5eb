import { setTimeout as sleep } from "node:timers/promises";
import type { Probe, ProbeStep } from "@shirase/contract/probes";
import { asMember, type MemberCall, MemberError } from "../member.ts";
import { note } from "../output.ts";
import { type Check, fault, ok, warning } from "./check.ts";

const POLL_MS = 1000;
const LOGS = "read the consumer Worker's logs";

const WORDS: Record<ProbeStep["kind"], { done: string; waiting: string; fix: string }> = {
  queue: {
    done: "The consumer got a message after",
    waiting: "The consumer reported no message",
    fix: `Check in Cloudflare that the queue is not paused or far behind, ${LOGS}, and run \`shirase deploy\` to attach it again.`,
  },
  database: {
    done: "The consumer wrote, read and deleted a row in",
    waiting: "The consumer reported no write",
    fix: "Mend the cron queue first, if it has a fault. Then look at the database in Cloudflare, and run `shirase deploy` to bind and migrate it.",
  },
  cron: {
    done: "A run saw the probe after",
    waiting: "No run saw the probe",
    fix: `Cron fires once a minute, and a new trigger can take 15 minutes to start: try --timeout 960. After that, run \`shirase deploy\` and ${LOGS}.`,
  },
};

export async function checkProbe(url: string, email: string, seconds: number): Promise<Check[]> {
  try {
    return await asMember(url, email, (call) => follow(call, seconds));
  } catch (error) {
    return [fault("probe", (error as Error).message, fixFor(error))];
  }
}

function isOutage(error: unknown): boolean {
  return error instanceof MemberError && (error.status === 0 || error.status >= 500);
}

function fixFor(error: unknown): string {
  if (isOutage(error)) return "Check your connection and try again. If it fails again, read the API Worker's logs.";
  if (error instanceof MemberError && error.status === 404)
    return "Run one probe at a time. If the service is older than this command, run `shirase deploy` first.";
  return "Give the operator's address and password, as set by `shirase deploy`, and with two-factor login a code.";
}

async function follow(call: MemberCall, seconds: number): Promise<Check[]> {
  const { id } = await call<Probe>("POST", "/operator/probes");
  const deadline = performance.now() + seconds * 1000;
  note(`Waiting up to ${seconds} s for the probe. Cron fires once a minute.`);
  for (;;) {
    await sleep(POLL_MS);
    const askedAt = performance.now();
    const inTime = askedAt < deadline;
    const probe = await call<Probe>("GET", `/operator/probes/${id}`).catch((error: unknown) => {
      // The wait can be a thousand requests long, and the probe goes on whatever becomes of one.
      if (!(inTime && isOutage(error))) throw error;
    });
    if (!probe || (inTime && probe.steps.some(({ status }) => status === "waiting"))) continue;
    const ms = Math.round(performance.now() - askedAt);
    return [timed("api", "It answered this computer in", ms), ...judgeProbe(probe, seconds)];
  }
}

function timed(name: string, words: string, ms: number): Check {
  return { ...ok(name, `${words} ${ms < 1000 ? `${ms} ms` : `${(ms / 1000).toFixed(1)} s`}.`), ms };
}

export function judgeProbe({ steps, address, outdatedZones }: Probe, seconds: number): Check[] {
  const checks = steps.map(({ kind, name, ms, error }) => {
    const { done, waiting, fix } = WORDS[kind];
    return ms === null ? fault(name, error ?? `${waiting} within ${seconds} s.`, fix) : timed(name, done, ms);
  });
  return [...checks, checkAddress(address), checkZones(outdatedZones)];
}

function checkAddress(address: string | null): Check {
  return address
    ? ok("address", `Rate limits see you as ${address}, which should be your own public address.`)
    : warning(
        "address",
        "Your address does not reach the API, so all visitors share one rate limit.",
        'Take any Worker of yours from in front of this host, and turn off Cloudflare\'s "Remove visitor IP headers".',
      );
}

function checkZones({ api, consumer }: Probe["outdatedZones"]): Check {
  const name = "zone rules";
  const outdated = Object.entries({ API: api, consumer }).flatMap(([worker, zones]) =>
    zones?.length ? `The ${worker} has old rules for ${zones.join(", ")}.` : [],
  );
  if (outdated.length > 0) {
    const fix =
      "The rules are Cloudflare's, so tell its support. Locally, update Shirase, or unset MINIFLARE_WORKERD_PATH.";
    return warning(name, `${outdated.join(" ")} Local times there can be an hour off.`, fix);
  }
  return consumer
    ? ok(name, "Both Workers have the recent changes that this release knows of.")
    : warning(name, "The API's are current, but the consumer did not report its own.", "Mend the queues first.");
}
