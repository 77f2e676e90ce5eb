import { AUDIT_ENTRIES_KEPT } from "@shirase/contract/audit";
import { and, type SQL, sql } from "drizzle-orm";
import type { SQLiteColumn, SQLiteTable } from "drizzle-orm/sqlite-core";
import type { Statement } from "./commit.ts";
import type { Services } from "./core.ts";
import type { auditColumns } from "./schema.ts";
import { bare } from "./sql.ts";
import { MINUTE } from "./time.ts";

export type AuditTable = SQLiteTable & Record<keyof typeof auditColumns, SQLiteColumn>;

/** Neither `target` nor `detail` may name an end user or hold an e-mail address: erasing does not look here. */
export interface Entry {
  target?: string;
  detail?: string | SQL;
  /** What must hold, at this point in the transaction, for anything to have changed. */
  when?: SQL;
  /** For what comes in pages or steps: a repeat within ten minutes adds no entry. */
  once?: true;
}

/** As a `when`: the statement just before wrote a row. */
export const WROTE: SQL = sql`changes() > 0`;

const REPEAT_WITHIN = 10 * MINUTE;
/** How many of the latest entries are searched for a repeat. */
const REPEAT_AMONG = 20;

/** As a `when`. */
export function hasRow(table: SQLiteTable, ...where: (SQL | undefined)[]): SQL {
  return sql`EXISTS (SELECT 1 FROM ${table} WHERE ${and(...where)})`;
}

/** Adds an entry in the name of the handle's actor, and drops the team's oldest once its log is full. */
export function appendEntry(
  { actor, now }: Services,
  log: AuditTable,
  entry: Entry & { teamId: string | SQL; action: string; target: string; appId?: string },
): Statement[] {
  const { teamId, action, target, appId = null, detail = null, when, once } = entry;
  const [type, id] = "id" in actor ? [actor.type, actor.id] : ["system", "system"];
  const ofTeam = sql`${log.teamId} = ${teamId}`;
  const last = sql`(SELECT coalesce(max(${log.serial}), 0) FROM ${log} WHERE ${ofTeam})`;
  const repeat = sql`${log.serial} > ${last} - ${REPEAT_AMONG} AND ${log.createdAt} > ${now() - REPEAT_WITHIN}
    AND ${log.action} = ${action} AND ${log.actorId} = ${id} AND ${log.target} = ${target}`;
  const conditions = and(sql`(${when ?? sql`true`})`, once && sql`NOT ${hasRow(log, ofTeam, repeat)}`);
  const what = bare(log.teamId, log.serial, log.action, log.target, log.detail, log.ofApp);
  return [
    sql`INSERT INTO ${log} (${what}, ${bare(log.actorType, log.actorId, log.createdAt)})
      SELECT ${teamId}, ${last} + 1, ${action}, ${target}, ${detail}, ${appId}, ${type}, ${id}, ${now()}
      WHERE ${conditions}`,
    sql`DELETE FROM ${log} WHERE ${ofTeam} AND ${log.serial} <= ${last} - ${AUDIT_ENTRIES_KEPT}`,
  ];
}
