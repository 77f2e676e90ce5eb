import { hkdfSync, randomBytes } from "node:crypto";
import { note } from "../output.ts";
import { ROLES, type Role } from "./blueprint.ts";
import { insist } from "./insist.ts";
import type { KeyFile } from "./key-file.ts";
import type { LiveWorker } from "./resources.ts";

const MIN_LENGTH = 32;
const SLOTS = ["MASTER_KEY", "PREVIOUS_MASTER_KEY"] as const;
type Slot = (typeof SLOTS)[number];

/**
 * A secret cannot be read back, so each key is uploaded together with its id, as the setting MASTER_KEY_ID or
 * PREVIOUS_MASTER_KEY_ID. That is how any computer can tell which key a Worker has.
 */
export const KEY_SETTINGS: string[] = SLOTS.flatMap((slot) => [slot, `${slot}_ID`]);

export interface KeyChanges {
  vars: Record<string, string>;
  secrets: Record<string, string>;
  remove: string[];
}

export interface KeyPlan {
  changes: Record<Role, KeyChanges>;
  /** The new key, when this run starts a rotation. */
  incoming?: string;
  /** An older key is still needed. */
  rotating: boolean;
  /** The current key is the last in the key file. */
  inFile: boolean;
  /** Asks for the current key, if it is not at hand. */
  current(): Promise<string>;
}

/** The mark that core's keyring leaves on what it seals. It tells nothing of the key. */
export function keyId(key: string): string {
  return Buffer.from(hkdfSync("sha256", key, "", "shirase version", 6)).toString("base64url");
}

function fromEnvironment(slot: Slot): string | undefined {
  const key = process.env[`SHIRASE_${slot}`]?.trim() || undefined;
  if (key && key.length < MIN_LENGTH) throw new Error(`SHIRASE_${slot} must have at least ${MIN_LENGTH} characters.`);
  return key;
}

export function heldBy(worker: LiveWorker | undefined, slot: Slot): string | undefined {
  return worker?.secrets.includes(slot) ? (worker.vars[`${slot}_ID`] as string | undefined) : undefined;
}

/** A key is made only where none is in use, or to rotate, and a key in use is given up only once nothing needs it. */
export async function planKeys(
  workers: Record<Role, LiveWorker | undefined>,
  sealedUnder: string[],
  file: KeyFile,
  rotate: boolean,
): Promise<KeyPlan> {
  if (ROLES.some((role) => workers[role]?.secrets.includes("MASTER_KEY") && !heldBy(workers[role], "MASTER_KEY"))) {
    throw new Error(
      "A Worker has a MASTER_KEY that this command did not set, so it cannot tell which key that is. If you have a copy, " +
        "remove the secret with `wrangler secret delete`, and run this again with the copy in SHIRASE_MASTER_KEY.",
    );
  }
  const given = fromEnvironment("MASTER_KEY");
  const atHand = [given, fromEnvironment("PREVIOUS_MASTER_KEY"), ...file.keys].filter((key) => key !== undefined);
  // The consumer comes first: it is the first to get a new key, and it moves the secrets to its own.
  const deployed = ROLES.flatMap((role) => heldBy(workers[role], "MASTER_KEY") ?? []);
  const inUse = [...new Set([...deployed, ...sealedUnder])];
  const underWay = inUse.length > 1 || ROLES.some((role) => heldBy(workers[role], "PREVIOUS_MASTER_KEY"));
  const unused = given && !inUse.includes(keyId(given)) ? given : undefined;

  function make(): string {
    const key = randomBytes(32).toString("base64url");
    file.add(key);
    note(
      `Made a master key, and saved it in ${file.path}. Keep a copy somewhere safe: Cloudflare cannot show it again.`,
    );
    return key;
  }

  async function obtain(id: string, slot: Slot): Promise<string> {
    const found = atHand.find((key) => keyId(key) === id);
    if (found) return found;
    const typed = await insist(
      "password",
      `Your copy of the master key with the id ${id}`,
      `This needs the master key with the id ${id}, and will not replace it. Give your copy in SHIRASE_${slot}, ` +
        `or run this on the computer that made it, which keeps it in a file like ${file.path}.`,
      (answer) => (keyId(answer.trim()) === id ? undefined : "That is another key."),
    );
    atHand.push(typed.trim());
    return typed.trim();
  }

  let incoming: string | undefined;
  if (inUse.length === 0) {
    const last = file.keys.at(-1);
    atHand.unshift(given ?? (last && last.length >= MIN_LENGTH ? last : make()));
  } else if (rotate && !underWay) {
    await obtain(inUse[0] as string, unused ? "PREVIOUS_MASTER_KEY" : "MASTER_KEY");
    incoming = unused ?? make();
    atHand.unshift(incoming);
  } else if (unused) {
    throw new Error(
      `SHIRASE_MASTER_KEY is not the key in use, whose id is ${inUse[0]}. Give that one, or none; ` +
        "to move to a new key, add --rotate-master-key once no other rotation is under way.",
    );
  } else if (rotate) {
    note("A rotation is under way already, so this carries it on and starts no other.");
  }

  const fresh = inUse.length === 0 || incoming;
  const current = fresh ? keyId(atHand[0] as string) : (deployed[0] ?? (given ? keyId(given) : (inUse[0] as string)));
  const [previous, third] = inUse.filter((id) => id !== current);
  if (third) throw new Error(`Secrets are sealed under the keys ${inUse.join(", ")}, and a Worker can hold only two.`);

  async function changesFor(worker: LiveWorker | undefined): Promise<KeyChanges> {
    const changes: KeyChanges = { vars: {}, secrets: {}, remove: [] };
    for (const slot of SLOTS) {
      const id = slot === "MASTER_KEY" ? current : previous;
      if (id) changes.vars[`${slot}_ID`] = id;
      if (id === heldBy(worker, slot)) continue;
      if (id) changes.secrets[slot] = await obtain(id, slot);
      else changes.remove.push(slot);
    }
    return changes;
  }

  return {
    changes: { consumer: await changesFor(workers.consumer), api: await changesFor(workers.api) },
    incoming,
    rotating: previous !== undefined,
    inFile: keyId(file.keys.at(-1) ?? "") === current,
    current: () => obtain(current, "MASTER_KEY"),
  };
}
