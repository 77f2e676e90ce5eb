import type { Actor } from "@shirase/contract/audit";
import { members } from "../control/schema.ts";
import type { Control, Core } from "../platform/core.ts";
import { among } from "../platform/sql.ts";
import { apiKeys } from "./schema.ts";

/** Addresses are read when they are shown and stored nowhere else, so they go with their account. */
export async function readEmails(control: Control, memberIds: string[]): Promise<Map<string, string>> {
  if (memberIds.length === 0) return new Map();
  const rows = await control.db
    .select({ id: members.id, email: members.email })
    .from(members)
    .where(among(members.id, memberIds));
  return new Map(rows.map(({ id, email }) => [id, email]));
}

async function readKeyNames(core: Core, ids: string[]): Promise<Map<string, string>> {
  if (ids.length === 0) return new Map();
  const rows = await core.db.select({ id: apiKeys.id, name: apiKeys.name }).from(apiKeys).where(among(apiKeys.id, ids));
  return new Map(rows.map(({ id, name }) => [id, name]));
}

/** Adds each member's address and each key's name. The operator's address opens the service, so no team is told it. */
export async function nameActors(control: Control, core: Core, actors: Actor[]): Promise<Actor[]> {
  const idsOf = (type: Actor["type"]): string[] => actors.flatMap((actor) => (actor.type === type ? actor.id : []));
  const [emails, names] = [await readEmails(control, idsOf("member")), await readKeyNames(core, idsOf("key"))];
  return actors.map(({ type, id }) => ({
    type,
    id,
    email: type === "member" ? emails.get(id) : undefined,
    name: names.get(id),
  }));
}
