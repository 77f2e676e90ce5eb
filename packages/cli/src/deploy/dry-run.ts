import { chooseDatabaseCount, databaseNumbers } from "@shirase/sandbox/databases";
import { readBackup } from "./backup-folder.ts";
import { type Blueprint, ROLES, type Role, workerConfig } from "./blueprint.ts";
import type { DeployFlags } from "./command.ts";
import { databaseName } from "./database-set.ts";
import { UPLOAD } from "./deploy.ts";
import { emailFlag } from "./operator.ts";
import { applyEdits, isSet, readEdits, setDefault, trySettings } from "./settings.ts";
import type { Wrangler } from "./wrangler.ts";

/** Does all that needs no account, and gives the steps of a real run. Pages has no dry run, so its part is started here. */
export async function rehearse(blueprint: Blueprint, wrangler: Wrangler, flags: DeployFlags): Promise<string[]> {
  const edits = readEdits(flags);
  const email = emailFlag(flags);
  const settings = applyEdits(undefined, undefined, edits);
  if (email) setDefault(settings, "VAPID_SUBJECT", `mailto:${email}`);
  const count = chooseDatabaseCount(flags.restore ? (await readBackup(flags.restore)).length : 1, flags.databases);
  await trySettings(blueprint.root, wrangler.folder, settings);

  const names = databaseNumbers(count).map((number) => databaseName(flags.database ?? blueprint.database, number));
  const databases = count === 1 ? `the database ${names[0]}` : `the ${count} databases ${names[0]} to ${names.at(-1)}`;
  const bound = { databases: names.map((name) => ({ name, uuid: name })), namespaceId: blueprint.namespace };
  for (const role of ROLES) {
    const config = workerConfig(blueprint, role, bound, settings.vars, isSet(settings, "EMAIL_FROM"));
    await wrangler.run([...UPLOAD, "--dry-run"], config);
  }

  const worker = (role: Role): string => blueprint.workers[role].name;
  return [
    flags.restore && `Restore ${flags.restore} into ${databases}, which must be new or empty`,
    flags.rotateMasterKey
      ? "Start to move every secret to a new master key"
      : "Make a master key, unless one is in use",
    `Create the queues ${blueprint.queues.join(", ")}, if missing`,
    `Create ${databases}, the KV namespace ${blueprint.namespace} and the Pages project ${blueprint.pages.name}, if missing`,
    `Apply those of ${blueprint.migrations.join(", ")} that are new`,
    ...Object.entries(edits.set).map(([name, value]) => `Set ${name} to ${value}`),
    ...edits.unset.map((name) => `Put ${name} back to its default`),
    `Deploy ${ROLES.map(worker).join(", then ")}, then the dashboard, keeping the other settings`,
    flags.resetPassword
      ? `Replace the password of ${email ?? "the operator"}`
      : `Set up ${email ?? "an account"} as the operator, unless that is done`,
  ].flatMap((step) => step || []);
}
