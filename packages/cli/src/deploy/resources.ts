import { databaseBinding } from "@shirase/sandbox/databases";
import { note } from "../output.ts";
import type { Blueprint, Role } from "./blueprint.ts";
import type { Cloudflare } from "./cloudflare.ts";

/** A Worker as it is deployed now. Cloudflare gives a secret's name, and never its value. */
export interface LiveWorker {
  vars: Record<string, unknown>;
  secrets: string[];
  /** In the order of their numbers. */
  databaseIds: string[];
}

export type LiveWorkers = Record<Role, LiveWorker | undefined>;

export interface PagesProject {
  subdomain: string;
  production_branch: string;
  canonical_deployment?: object | null;
}

interface Binding {
  type: string;
  name: string;
  text?: string;
  json?: unknown;
  id?: string;
  database_id?: string;
}

const NO_SUCH_WORKER = [10007, 10090];
const NO_SUBDOMAIN = [10007];
const NO_SUCH_PROJECT = [8000007];

/** Four days. A wake-up call may be delayed by one, which is all that a queue made on the Free plan keeps. */
const QUEUE_RETENTION_SECONDS = 345_600;

export async function readWorkers(cloudflare: Cloudflare, { workers }: Blueprint): Promise<LiveWorkers> {
  return {
    consumer: await readWorker(cloudflare, workers.consumer.name),
    api: await readWorker(cloudflare, workers.api.name),
  };
}

async function readWorker(cloudflare: Cloudflare, name: string): Promise<LiveWorker | undefined> {
  const settings = await cloudflare.find<{ bindings: Binding[] }>(`/workers/scripts/${name}/settings`, NO_SUCH_WORKER);
  if (!settings) return undefined;
  const ofType = (...types: string[]): Binding[] => settings.bindings.filter(({ type }) => types.includes(type));
  const databases = new Map(ofType("d1").map(({ name, database_id, id }) => [name, database_id ?? id]));
  return {
    vars: Object.fromEntries(ofType("plain_text", "json").map(({ name, text, json }) => [name, text ?? json])),
    secrets: ofType("secret_text").map(({ name }) => name),
    databaseIds: [...databases].flatMap((_, index) => databases.get(databaseBinding(index + 1)) ?? []),
  };
}

/** Cloudflare refuses cron triggers and queue consumers without one, although neither Worker is served there. */
export async function requireSubdomain(cloudflare: Cloudflare): Promise<void> {
  if (await cloudflare.find("/workers/subdomain", NO_SUBDOMAIN)) return;
  const page = `https://dash.cloudflare.com/${cloudflare.accountId}/workers-and-pages`;
  throw new Error(`This account has no workers.dev subdomain yet. Open ${page} once to get one, and run this again.`);
}

export async function ensureNamespace(cloudflare: Cloudflare, title: string): Promise<string> {
  const path = "/storage/kv/namespaces";
  const found = (await cloudflare.list<{ id: string; title: string }>(path)).find((each) => each.title === title);
  if (found) return found.id;
  note(`Creating the KV namespace ${title}`);
  return (await cloudflare.call<{ id: string }>("POST", path, { title })).id;
}

export async function ensureQueues(cloudflare: Cloudflare, names: string[]): Promise<void> {
  const existing = (await cloudflare.list<{ queue_name: string }>("/queues")).map((queue) => queue.queue_name);
  for (const name of names.filter((name) => !existing.includes(name))) {
    note(`Creating the queue ${name}`);
    const settings = { message_retention_period: QUEUE_RETENTION_SECONDS };
    await cloudflare.call("POST", "/queues", { queue_name: name, settings }).catch((error: Error) => {
      throw new Error(`${error.message}\nCheck that the account is on the Workers Paid plan, which Shirase needs.`);
    });
  }
}

/** The dashboard goes up after the API, so a project that is live without one is another site. */
export async function requireFreeProject(cloudflare: Cloudflare, name: string): Promise<void> {
  const found = await cloudflare.find<PagesProject>(`/pages/projects/${name}`, NO_SUCH_PROJECT);
  if (!found?.canonical_deployment) return;
  throw new Error(`The Pages project ${name} serves a site that this would replace. Rename or delete it first.`);
}

export async function ensureProject(cloudflare: Cloudflare, name: string): Promise<PagesProject> {
  const found = await cloudflare.find<PagesProject>(`/pages/projects/${name}`, NO_SUCH_PROJECT);
  if (found) return found;
  note(`Creating the Pages project ${name}`);
  return cloudflare.call("POST", "/pages/projects", { name, production_branch: "main" });
}
