import { and, eq, gt, type SQL, sql } from "drizzle-orm";
import { ensure, transact } from "../../platform/commit.ts";
import { teamStates } from "../../platform/schema.ts";
import { bare, chunked } from "../../platform/sql.ts";
import { type Move, Overtaken } from "./move.ts";
import { moveChanges } from "./schema.ts";
import { belongsToTeam, TEAM_TABLES, type TeamTable } from "./tables.ts";

const EVENTS = { INSERT: "new", UPDATE: "new", DELETE: "old" } as const;
type Event = keyof typeof EVENTS;

/** Creating or dropping a trigger reads the whole schema, so all of them in one call would hold the database up. */
const TRIGGERS_IN_A_CALL = 60;

function forEachTrigger(team: number, write: (trigger: SQL, table: TeamTable, event: Event) => SQL): SQL[][] {
  const statements = TEAM_TABLES.flatMap((table) =>
    (Object.keys(EVENTS) as Event[]).map((event) =>
      write(sql`${sql.identifier(`move_${team}_${table.name}_${event}`)}`, table, event),
    ),
  );
  return chunked(statements, TRIGGERS_IN_A_CALL, () => 1);
}

/** The triggers exist only during a move, so that no other write pays for them. */
export async function startLogging({ from, team, teamId }: Move): Promise<void> {
  const log = moveChanges;
  const triggers = forEachTrigger(team, (trigger, table, event) => {
    const row = sql.raw(`${EVENTS[event]}.rowid`);
    return sql`CREATE TRIGGER IF NOT EXISTS ${trigger} AFTER ${sql.raw(event)} ON ${table.table}
      WHEN ${belongsToTeam(table, teamId, EVENTS[event])} BEGIN
        DELETE FROM ${log} WHERE ${log.team} = ${team} AND ${log.tableName} = ${table.name} AND ${log.row} = ${row};
        INSERT INTO ${log} (${bare(log.team, log.tableName, log.row)}) VALUES (${team}, ${table.name}, ${row});
      END`.inlineParams();
  });
  const stillHere = sql`(SELECT ${teamStates.movedTo} FROM ${teamStates} WHERE ${teamStates.id} = ${teamId}) IS NULL`;
  for (const some of triggers) {
    if (!(await transact(from, [ensure("stillHere", stillHere), ...some])).ok) throw new Overtaken();
  }
}

export async function stopLogging({ from, team }: Move): Promise<void> {
  for (const some of forEachTrigger(team, (trigger) => sql`DROP TRIGGER IF EXISTS ${trigger}`)) {
    await transact(from, some);
  }
}

export function changesAfter({ team }: Move, seq: number): SQL {
  return and(eq(moveChanges.team, team), gt(moveChanges.seq, seq)) as SQL;
}
