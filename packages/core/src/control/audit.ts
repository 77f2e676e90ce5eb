import { AUDIT_ENTRIES_KEPT } from "@shirase/contract/audit";
import type { TeamAction } from "@shirase/contract/audit-actions";
import { type SQL, sql } from "drizzle-orm";
import { appendEntry, type Entry } from "../platform/audit.ts";
import type { Statement } from "../platform/commit.ts";
import type { Control } from "../platform/core.ts";
import { bare } from "../platform/sql.ts";
import { teamAudit as log, teams } from "./schema.ts";

/** The statements that record a change to a team itself. They go in the transaction that makes it. */
export function auditTeam(control: Control, teamId: string, action: TeamAction, entry: Entry = {}): Statement[] {
  return appendEntry(control, log, { target: teamId, ...entry, teamId, action });
}

/** The same for each selected team, in two statements however many they are. */
export function auditTeams(
  { actor, now }: Control,
  selected: SQL | undefined,
  action: TeamAction,
  target: string,
): Statement[] {
  const [type, id] = "id" in actor ? [actor.type, actor.id] : ["system", "system"];
  const chosen = sql`SELECT ${teams.id} AS id,
      (SELECT coalesce(max(${log.serial}), 0) FROM ${log} WHERE ${log.teamId} = ${teams.id}) AS last
    FROM ${teams} WHERE ${teams.deletedAt} IS NULL AND ${selected}`;
  const columns = bare(log.teamId, log.serial, log.action, log.target, log.actorType, log.actorId, log.createdAt);
  return [
    sql`INSERT INTO ${log} (${columns})
      SELECT id, last + 1, ${action}, ${target}, ${type}, ${id}, ${now()} FROM (${chosen})`,
    sql`DELETE FROM ${log} WHERE (${log.teamId}, ${log.serial})
      IN (SELECT id, last - ${AUDIT_ENTRIES_KEPT} FROM (${chosen}))`,
  ];
}

/** Someone who is signing up has no login yet, and acts for themselves all the same. */
export function asMember(control: Control, id: string): Control {
  return { ...control, actor: { type: "member", id } };
}
