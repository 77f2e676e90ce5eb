import { rmSync } from "node:fs";
import { chooseDatabaseCount } from "@shirase/sandbox/databases";
import { originOf } from "../connection.ts";
import { note } from "../output.ts";
import { type Blueprint, type Bound, ROLES, type Role, workerConfig } from "./blueprint.ts";
import { connect } from "./cloudflare.ts";
import type { DeployFlags } from "./command.ts";
import { deployDashboard } from "./dashboard.ts";
import { EMPTY, migrate, pendingMigrations } from "./database.ts";
import { findDatabases, growDatabases, inspectDatabases } from "./database-set.ts";
import type { Job } from "./job.ts";
import { openKeyFile } from "./key-file.ts";
import { heldBy, type KeyChanges, planKeys } from "./master-key.ts";
import { awaitService, chooseOperator, emailFlag, setUpOperator } from "./operator.ts";
import {
  ensureNamespace,
  ensureProject,
  ensureQueues,
  readWorkers,
  requireFreeProject,
  requireSubdomain,
} from "./resources.ts";
import { closeRestore, restore } from "./restore.ts";
import {
  addGithubSecret,
  addStripeSecrets,
  applyEdits,
  isSet,
  readEdits,
  setDefault,
  trySettings,
  type WorkerSettings,
} from "./settings.ts";
import type { Wrangler } from "./wrangler.ts";

export interface Deployed {
  url: string;
  /** The account that this run set up. */
  operator: string | null;
  /** Where the master key is, if this computer made it. */
  masterKeyFile: string | null;
  rotating: boolean;
}

/** Wrangler would otherwise guess at a framework, and create resources of its own. */
export const UPLOAD: string[] = ["deploy", "--x-autoconfig=false", "--x-provision=false"];

/** Every step reads what the account has and does what is missing, so the same run installs, upgrades and resumes. */
export async function deploy(blueprint: Blueprint, wrangler: Wrangler, flags: DeployFlags): Promise<Deployed> {
  const edits = readEdits(flags);
  emailFlag(flags);
  const cloudflare = await connect(wrangler, flags.account);
  const job = { blueprint, wrangler, cloudflare };
  note(`Deploying to the account ${cloudflare.accountId}`);
  await requireSubdomain(cloudflare);

  const workers = await readWorkers(cloudflare, blueprint);
  const { consumer, api } = workers;
  if (!api) await requireFreeProject(cloudflare, blueprint.pages.name);
  let set = await findDatabases(cloudflare, blueprint, flags.database, workers);
  if (flags.restore) set = await restore(job, flags.restore, set, flags);
  const count = chooseDatabaseCount(set.found.length || 1, flags.databases);
  const { contents, moving } = await inspectDatabases(job, set);
  const [first = EMPTY] = contents;
  if (api?.databaseIds[0] && api.databaseIds[0] !== set.found[0]?.uuid && first.migrations.length === 0) {
    throw new Error(`The database ${set.name} is missing or empty. Check the name, or fill it with --restore.`);
  }
  if (moving && pendingMigrations(blueprint, first).length > 0) {
    throw new Error(
      "A team is moving to another database, and its tables must not change meanwhile. Upgrade after that.",
    );
  }

  // All questions come first, so that nobody has to watch the uploads.
  const operator = await chooseOperator(flags, first.operators);
  const settings = { consumer: applyEdits(consumer, api, edits), api: applyEdits(api, consumer, edits) };
  for (const role of ROLES) {
    setDefault(settings[role], "VAPID_SUBJECT", `mailto:${first.operators[0] ?? operator?.email}`);
  }
  await addGithubSecret(settings.api);
  if (!edits.unset.includes("STRIPE_SECRET_KEY")) addStripeSecrets(Object.values(settings), process.env);
  if (flags.var || settings.consumer.vars.VAPID_SUBJECT !== consumer?.vars.VAPID_SUBJECT) {
    await trySettings(blueprint.root, wrangler.folder, settings.api);
  }
  const keyFile = openKeyFile(cloudflare.accountId);
  const sealedUnder = contents.flatMap(({ keyIds }) => keyIds);
  // A moving team's secrets may have been in neither database at the moment that it was read.
  if (moving) sealedUnder.push(...ROLES.flatMap((role) => heldBy(workers[role], "PREVIOUS_MASTER_KEY") ?? []));
  const keys = await planKeys(workers, sealedUnder, keyFile, flags.rotateMasterKey ?? false);
  if (operator) await keys.current();

  await ensureQueues(cloudflare, blueprint.queues);
  const databases = await growDatabases(cloudflare, set, count, flags.location);
  const bound = { databases, namespaceId: await ensureNamespace(cloudflare, blueprint.namespace) };
  const project = await ensureProject(cloudflare, blueprint.pages.name);
  const pagesUrl = `https://${project.subdomain}`;
  for (const [index, database] of databases.entries()) {
    await migrate(blueprint, wrangler, cloudflare.accountId, database, contents[index] ?? EMPTY);
  }

  if (keys.incoming && api) {
    // The consumer starts to reseal at once, so the API must be able to open the result before that.
    const secret = { name: "PREVIOUS_MASTER_KEY", type: "secret_text", text: keys.incoming };
    await cloudflare.call("PUT", `/workers/scripts/${blueprint.workers.api.name}/secrets`, secret);
  }
  for (const role of ROLES) {
    setDefault(settings[role], "PUBLIC_URL", pagesUrl);
    await uploadWorker(job, role, bound, settings[role], keys.changes[role]);
  }
  await deployDashboard(job, project);

  const url = originOf(String(settings.api.vars.PUBLIC_URL ?? pagesUrl));
  await awaitService(url);
  if (operator) await setUpOperator(url, await keys.current(), operator);
  await closeRestore(cloudflare, databases, contents);
  const masterKeyFile = keys.inFile ? keyFile.path : null;
  return { url, operator: operator?.email ?? null, masterKeyFile, rotating: keys.rotating };
}

/** Code, settings and new secrets go up as one version, so a Worker never runs with half of them. */
async function uploadWorker(
  { blueprint, wrangler, cloudflare }: Job,
  role: Role,
  bound: Bound,
  settings: WorkerSettings,
  keys: KeyChanges,
): Promise<void> {
  const { name } = blueprint.workers[role];
  note(`Deploying ${name}`);
  for (const secret of [...settings.remove, ...keys.remove]) {
    note(`Removing ${secret} from ${name}`);
    await cloudflare.call("DELETE", `/workers/scripts/${name}/secrets/${secret}`);
  }
  const config = workerConfig(
    blueprint,
    role,
    bound,
    { ...settings.vars, ...keys.vars },
    isSet(settings, "EMAIL_FROM"),
  );
  // Given even when empty: it is what makes Wrangler tell Cloudflare to keep the other secrets.
  const secrets = wrangler.write("secrets.json", JSON.stringify({ ...settings.secrets, ...keys.secrets }));
  await wrangler.run([...UPLOAD, `--secrets-file=${secrets}`], config, cloudflare.accountId);
  rmSync(secrets);
}
