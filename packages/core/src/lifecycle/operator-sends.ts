import type { Page, PageQuery } from "@shirase/contract/fields";
import type { TeamSend } from "@shirase/contract/operator-tools";
import { sql } from "drizzle-orm";
import { apps } from "../apps/schema.ts";
import { openTeamById } from "../apps/team-state.ts";
import { auditTeam } from "../control/audit.ts";
import { batches, notifications } from "../delivery/store/schema.ts";
import { transact } from "../platform/commit.ts";
import type { Control } from "../platform/core.ts";
import { idCursor, toPage } from "../platform/pages.ts";
import { iso } from "../platform/time.ts";

/** Each of the team's apps is read this far, so a larger page would cost that many times more. */
const SENDS_PER_PAGE = 50;

const { id, appId, message, source } = notifications;

/** A send whose recipients each have a text of their own is shown by the first. */
const CONTENT = sql`coalesce(${message} -> '$.content', ${source} -> '$.message.content',
  ${source} -> '$.sends[0].message.content',
  (SELECT ${batches.messages} -> '$[0].content' FROM ${batches} WHERE ${batches.notificationId} = ${id} LIMIT 1))`;

/** What a team's apps sent, newest first, and not to whom. The team's audit log records the look before it is had. */
export async function listTeamSends(control: Control, teamId: string, query: PageQuery): Promise<Page<TeamSend>> {
  const [below, limit] = [idCursor("ntf", query.cursor), Math.min(query.limit, SENDS_PER_PAGE)];
  const core = await openTeamById(control, teamId);
  await transact(control, auditTeam(control, teamId, "team.sends_viewed", { once: true }));

  const ofApp = sql`SELECT ${id} FROM ${notifications} WHERE ${appId} = ${apps.id} AND ${id} < ${below}
    ORDER BY ${id} DESC LIMIT ${limit + 1}`;
  const newest = sql`SELECT ${id} FROM ${apps} CROSS JOIN ${notifications} ON ${id} IN (${ofApp})
    WHERE ${apps.teamId} = ${teamId} ORDER BY ${id} DESC LIMIT ${limit + 1}`;
  const rows = await core.db.all<Omit<TeamSend, "createdAt"> & { createdAt: number }>(sql`
    SELECT ${id}, ${appId}, ${apps.name} AS appName, ${notifications.kind}, ${notifications.sent},
      ${notifications.createdAt}, ${CONTENT} ->> 'title' AS title, ${CONTENT} ->> 'body' AS body, ${CONTENT} ->> 'url' AS url
    FROM ${notifications} CROSS JOIN ${apps} ON ${apps.id} = ${appId}
    WHERE ${id} IN (${newest}) ORDER BY ${id} DESC`);
  return toPage(
    rows.map((row) => ({ ...row, createdAt: iso(row.createdAt) })),
    limit,
  );
}
