import { rmSync } from "node:fs";
import { join } from "node:path";
import { originOf } from "../connection.ts";
import { note } from "../output.ts";
import { prepareBackup } from "./backup.ts";
import { type Blueprint, type Bound, type Database, pagesConfig, ROLES, type Role, workerConfig } from "./blueprint.ts";
import { type Cloudflare, connect } from "./cloudflare.ts";
import type { DeployFlags } from "./command.ts";
import { EMPTY, importSql, migrate, readContents, requireOurs } from "./database.ts";
import { openKeyFile } from "./key-file.ts";
import { type KeyChanges, planKeys } from "./master-key.ts";
import { awaitService, chooseOperator, emailFlag, setUpOperator } from "./operator.ts";
import {
  createDatabase,
  ensureNamespace,
  ensureProject,
  ensureQueues,
  findDatabase,
  readWorker,
  requireFreeProject,
  requireSubdomain,
} from "./resources.ts";
import {
  addGithubSecret,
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

interface Job {
  blueprint: Blueprint;
  wrangler: Wrangler;
  cloudflare: Cloudflare;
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

  const consumer = await readWorker(cloudflare, blueprint.workers.consumer.name);
  const api = await readWorker(cloudflare, blueprint.workers.api.name);
  if (!api) await requireFreeProject(cloudflare, blueprint.pages.name);
  const newDatabase = (): Promise<Database> =>
    createDatabase(cloudflare, flags.database ?? blueprint.database, flags.location);
  let database = await findDatabase(cloudflare, blueprint, flags.database, consumer?.databaseId ?? api?.databaseId);
  if (flags.restore) database = await restore(job, flags.restore, database, newDatabase);
  const contents = database ? await readContents(cloudflare, database) : EMPTY;
  if (database) requireOurs(blueprint, database, contents);
  if (api?.databaseId && api.databaseId !== database?.uuid && contents.migrations.length === 0) {
    throw new Error(`The database ${flags.database} is missing or empty. Check the name, or fill it with --restore.`);
  }

  // All questions come first, so that nobody has to watch the uploads.
  const operator = await chooseOperator(flags, contents.operators);
  const settings = { consumer: applyEdits(consumer, api, edits), api: applyEdits(api, consumer, edits) };
  for (const role of ROLES) {
    setDefault(settings[role], "VAPID_SUBJECT", `mailto:${contents.operators[0] ?? operator?.email}`);
  }
  await addGithubSecret(settings.api);
  if (flags.var || settings.consumer.vars.VAPID_SUBJECT !== consumer?.vars.VAPID_SUBJECT) {
    await trySettings(blueprint.root, wrangler.folder, settings.api);
  }
  const keyFile = openKeyFile(cloudflare.accountId);
  const keys = await planKeys({ consumer, api }, contents.keyIds, keyFile, flags.rotateMasterKey ?? false);
  if (operator) await keys.current();

  await ensureQueues(cloudflare, blueprint.queues);
  database ??= await newDatabase();
  const bound = { database, namespaceId: await ensureNamespace(cloudflare, blueprint.namespace) };
  const project = await ensureProject(cloudflare, blueprint.pages.name);
  const pagesUrl = `https://${project.subdomain}`;
  await migrate(blueprint, wrangler, cloudflare.accountId, database, contents);

  if (keys.incoming && api) {
    // The consumer starts to reseal at once, so the API must be able to open the result before that.
    const secret = { name: "PREVIOUS_MASTER_KEY", type: "secret_text", text: keys.incoming };
    await cloudflare.call("PUT", `/workers/scripts/${blueprint.workers.api.name}/secrets`, secret);
  }
  for (const role of ROLES) {
    setDefault(settings[role], "PUBLIC_URL", pagesUrl);
    await uploadWorker(job, role, bound, settings[role], keys.changes[role]);
  }
  note("Deploying the dashboard");
  const production = `--branch=${project.production_branch}`;
  await wrangler.run(["pages", "deploy", production, "--no-bundle"], pagesConfig(blueprint), cloudflare.accountId);

  const url = originOf(String(settings.api.vars.PUBLIC_URL ?? pagesUrl));
  await awaitService(url);
  if (operator) await setUpOperator(url, await keys.current(), operator);
  const masterKeyFile = keys.inFile ? keyFile.path : null;
  return { url, operator: operator?.email ?? null, masterKeyFile, rotating: keys.rotating };
}

async function restore(
  { wrangler, cloudflare }: Job,
  file: string,
  found: Database | undefined,
  create: () => Promise<Database>,
): Promise<Database> {
  if (found && (await readContents(cloudflare, found)).tables.length > 0) {
    throw new Error(
      `The database ${found.name} is not empty. Name a new one with --database or, if an earlier run filled this one, leave out --restore.`,
    );
  }
  const prepared = join(wrangler.folder, "backup.sql");
  await prepareBackup(file, prepared);
  const database = found ?? (await create());
  note(`Restoring ${file} into ${database.name}`);
  await importSql(wrangler, cloudflare.accountId, database, prepared);
  return database;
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
