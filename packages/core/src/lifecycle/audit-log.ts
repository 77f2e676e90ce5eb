import type { Actor, AuditEntry } from "@shirase/contract/audit";
import type { Page, PageQuery } from "@shirase/contract/fields";
import { and, desc, eq, lt } from "drizzle-orm";
import { nameActors, readEmails } from "../apps/actors.ts";
import { appAudit } from "../apps/schema.ts";
import { openTeamById } from "../apps/team-state.ts";
import { invitations, teamAudit } from "../control/schema.ts";
import type { Control, Core } from "../platform/core.ts";
import { badCursor } from "../platform/pages.ts";
import { iso } from "../platform/time.ts";

type Row = typeof teamAudit.$inferSelect;

/** The serials that the page starts below, in the team's own log and in its apps'. */
function readCursor(cursor: string | undefined): [team: number, apps: number] {
  if (cursor === undefined) return [Number.MAX_SAFE_INTEGER, Number.MAX_SAFE_INTEGER];
  const match = /^aud_(\d{1,15})_(\d{1,15})$/.exec(cursor);
  if (!match) throw badCursor();
  return [Number(match[1]), Number(match[2])];
}

function readLog(handle: Control | Core, teamId: string, below: number, limit: number): Promise<Row[]> {
  const log = handle.side === "control" ? teamAudit : appAudit;
  return handle.db
    .select()
    .from(log)
    .where(and(eq(log.teamId, teamId), lt(log.serial, below)))
    .orderBy(desc(log.serial))
    .limit(limit);
}

/** Takes the newest rows off the two lists. Each keeps its own order, even where two Workers' clocks differed. */
function takeNewest(own: Row[], ofApps: Row[], limit: number): Row[] {
  const rows: Row[] = [];
  while (rows.length < limit && own.length + ofApps.length > 0) {
    const newer = (own[0]?.createdAt ?? 0) > (ofApps[0]?.createdAt ?? 0) ? own : ofApps;
    rows.push(newer.shift() as Row);
  }
  return rows;
}

async function readTargetEmails(control: Control, teamId: string, rows: Row[]): Promise<Map<string, string>> {
  const memberIds = rows.flatMap(({ action, target }) => (action.startsWith("member.") ? target : []));
  const open = await control.db.select().from(invitations).where(eq(invitations.teamId, teamId));
  return new Map([...(await readEmails(control, memberIds)), ...open.map(({ id, email }) => [id, email] as const)]);
}

/** Newest first. */
export async function listAudit(control: Control, teamId: string, query: PageQuery): Promise<Page<AuditEntry>> {
  const [belowOwn, belowApps] = readCursor(query.cursor);
  const core = await openTeamById(control, teamId);
  const own = await readLog(control, teamId, belowOwn, query.limit + 1);
  const ofApps = await readLog(core, teamId, belowApps, query.limit + 1);
  const rows = takeNewest(own, ofApps, query.limit);

  const unnamed = rows.map(({ actorType, actorId }) => ({ type: actorType, id: actorId }));
  const actors = await nameActors(control, core, unnamed);
  const emails = await readTargetEmails(control, teamId, rows);
  const next = [own, ofApps].map(([first]) => (first ? first.serial + 1 : 0));
  return {
    data: rows.map(({ serial, action, target, ofApp, detail, createdAt }, index) => ({
      id: `aud_${ofApp ? "a" : "t"}${serial}`,
      action,
      actor: actors[index] as Actor,
      target,
      targetEmail: ofApp ? undefined : emails.get(target),
      appId: ofApp,
      detail,
      createdAt: iso(createdAt),
    })),
    nextCursor: own.length + ofApps.length > 0 ? `aud_${next.join("_")}` : null,
  };
}
