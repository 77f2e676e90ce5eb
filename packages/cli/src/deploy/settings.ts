import { join } from "node:path";
import { ask } from "../ask.ts";
import type { DeployFlags } from "./command.ts";
import { KEY_SETTINGS } from "./master-key.ts";
import type { LiveWorker } from "./resources.ts";

const GITHUB_SECRET = "GITHUB_CLIENT_SECRET";
const STRIPE_SECRETS = ["STRIPE_SECRET_KEY", "STRIPE_WEBHOOK_SECRET"];
export const SECRET_NAMES: string[] = [GITHUB_SECRET, ...STRIPE_SECRETS];

/** One without the other is a bad setting, so `--unset` of the second takes the first away too. */
const GOES_WITH: Record<string, string> = {
  [GITHUB_SECRET]: "GITHUB_CLIENT_ID",
  STRIPE_WEBHOOK_SECRET: "STRIPE_SECRET_KEY",
};

/** What `--var` takes. A test holds this against the settings that the Workers read. */
export const SETTING_NAMES: string[] = [
  "PUBLIC_URL",
  "VAPID_SUBJECT",
  "RETENTION_DAYS",
  "DATABASE_MEGABYTES",
  "RETRY_DELAYS",
  "SEND_TIMEOUT",
  "STALL_AFTER",
  "EXTRA_PUSH_ORIGINS",
  "EXTRA_WEBHOOK_ORIGINS",
  "EXPO_URL",
  "EXPO_RECEIPT_DELAY",
  "EMAIL_FROM",
  "GITHUB_CLIENT_ID",
  "CHECKOUT_URL",
  "STRIPE_URL",
];

export interface Edits {
  set: Record<string, string>;
  unset: string[];
}

export interface WorkerSettings {
  vars: Record<string, unknown>;
  /** To upload. */
  secrets: Record<string, string>;
  /** The names of the secrets that stay as they are. */
  kept: string[];
  /** The names of the secrets that go. */
  remove: string[];
}

function settingName(typed: string): string {
  const name = typed.trim().toUpperCase();
  if (SETTING_NAMES.includes(name)) return name;
  if (SECRET_NAMES.includes(name) || name === "MASTER_KEY") {
    throw new Error(`${name} is a secret, and a command line is not private. Give it in SHIRASE_${name}.`);
  }
  throw new Error(`There is no setting ${name}. There are: ${SETTING_NAMES.join(", ")}.`);
}

function unsetName(typed: string): string {
  return STRIPE_SECRETS.includes(typed.trim().toUpperCase()) ? "STRIPE_SECRET_KEY" : settingName(typed);
}

export function readEdits(flags: DeployFlags): Edits {
  const edits: Edits = { set: {}, unset: (flags.unset ?? []).map(unsetName) };
  for (const pair of flags.var ?? []) {
    const [typed = "", ...rest] = pair.split("=");
    const name = settingName(typed);
    const value = rest.join("=").trim();
    if (!value) throw new Error(`Write --var ${name}=VALUE, or --unset ${name} for its default.`);
    if (edits.unset.includes(name)) throw new Error(`${name} is given to both --var and --unset.`);
    edits.set[name] = value;
  }
  return edits;
}

/** A Worker keeps what it has, however that was set. One that is missing starts from the other's settings. */
export function applyEdits(own: LiveWorker | undefined, other: LiveWorker | undefined, edits: Edits): WorkerSettings {
  const dropped = [...edits.unset, ...KEY_SETTINGS];
  const vars = Object.entries((own ?? other)?.vars ?? {}).filter(([name]) => !dropped.includes(name));
  const secrets = (own?.secrets ?? []).filter((name) => !KEY_SETTINGS.includes(name));
  const goes = (name: string): boolean => edits.unset.includes(GOES_WITH[name] ?? name);
  return {
    vars: { ...Object.fromEntries(vars), ...edits.set },
    secrets: {},
    kept: secrets.filter((name) => !goes(name)),
    remove: secrets.filter(goes),
  };
}

export function isSet({ vars, kept }: WorkerSettings, name: string): boolean {
  return name in vars || kept.includes(name);
}

export function setDefault(settings: WorkerSettings, name: string, value: string): void {
  if (!isSet(settings, name)) settings.vars[name] = value;
}

export async function addGithubSecret(api: WorkerSettings): Promise<void> {
  if (!isSet(api, "GITHUB_CLIENT_ID")) return;
  const given = process.env[`SHIRASE_${GITHUB_SECRET}`]?.trim();
  if (!given && isSet(api, GITHUB_SECRET)) return;
  const otherwise = `GITHUB_CLIENT_ID needs its secret. Give it in SHIRASE_${GITHUB_SECRET}.`;
  api.secrets[GITHUB_SECRET] = given || (await ask("password", "The GitHub app's client secret", otherwise)).trim();
}

/** Both Workers need them: the API for checkouts and events, and the consumer for the daily reconciling. */
export function addStripeSecrets(workers: WorkerSettings[], env: NodeJS.ProcessEnv): void {
  const given = STRIPE_SECRETS.map((name) => [name, env[`SHIRASE_${name}`]?.trim() ?? ""] as const);
  if (!given.some(([name, value]) => value || workers.some((worker) => isSet(worker, name)))) return;
  for (const [name, value] of given) {
    for (const worker of workers) {
      if (value) worker.secrets[name] = value;
      else if (!isSet(worker, name)) throw new Error(`Stripe needs ${name} too. Give it in SHIRASE_${name}.`);
    }
  }
}

/** A bad setting would fail every request, so the built Workers are started here and asked first. */
export async function trySettings(root: string, folder: string, settings: WorkerSettings): Promise<void> {
  const { startRuntime } = await import("@shirase/sandbox/stack/runtime");
  const ignore = (): void => undefined;
  const runtime = await startRuntime({
    root,
    data: join(folder, "trial"),
    port: 0,
    vars: {
      PUBLIC_URL: "https://example.com",
      VAPID_SUBJECT: "mailto:you@example.com",
      ...settings.vars,
      MASTER_KEY: "a stand-in, since the real one is not needed",
      GITHUB_CLIENT_ID: "",
      GITHUB_CLIENT_SECRET: "",
    },
    onLog: ignore,
    onEmail: ignore,
    onCrash: ignore,
  });
  try {
    const { migrate } = await import("@shirase/sandbox/stack/migrations");
    await migrate(await runtime.db(), join(root, "migrations"));
    // This route reads the account settings as well as the others.
    const response = await fetch(new URL("/api/v1/login-options", await runtime.miniflare.ready));
    if (!response.ok) throw new Error(((await response.json()) as { error: string }).error);
  } finally {
    await runtime.stop();
  }
}
