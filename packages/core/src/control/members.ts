import { type Member, ROLES, type Role } from "@shirase/contract/accounts";
import { ShiraseError } from "@shirase/contract/errors";
import type { Page, PageQuery } from "@shirase/contract/fields";
import { and, desc, eq, lt, type SQL, sql } from "drizzle-orm";
import { ensure, type Statement, transact } from "../platform/commit.ts";
import type { Core } from "../platform/core.ts";
import { idCursor, toPage } from "../platform/pages.ts";
import { iso } from "../platform/time.ts";
import { invitations, logins, members, memberships } from "./schema.ts";

export type MemberRow = typeof members.$inferSelect;

/** Also the answer for another team's id, so that nobody learns whether it exists. */
export function outOfReach(thing: string): ShiraseError {
  return new ShiraseError("NOT_FOUND", `No such ${thing}. Check its id, and that you are a member of its team.`);
}

export function hasRole(role: Role, needed: Role): boolean {
  return ROLES.indexOf(role) >= ROLES.indexOf(needed);
}

export function requireRole(role: Role, needed: Role): void {
  if (hasRole(role, needed)) return;
  throw new ShiraseError("INSUFFICIENT_SCOPE", `This needs the role ${needed}, and yours is ${role}. Ask an owner.`);
}

export async function findMemberByLogin(core: Core, token: string): Promise<MemberRow | undefined> {
  const [row] = await core.db
    .select({ member: members })
    .from(logins)
    .innerJoin(members, eq(members.id, logins.memberId))
    .where(eq(logins.token, token));
  return row?.member;
}

export function findMemberByEmail(core: Core, email: string): Promise<MemberRow | undefined> {
  return core.db.select().from(members).where(eq(members.email, email)).get();
}

function membership(teamId: string, memberId: string): SQL | undefined {
  return and(eq(memberships.teamId, teamId), eq(memberships.memberId, memberId));
}

async function selectMembers(core: Core, where: SQL | undefined, limit: number): Promise<Member[]> {
  const rows = await core.db
    .select({
      id: members.id,
      name: members.name,
      email: members.email,
      role: memberships.role,
      joinedAt: memberships.joinedAt,
    })
    .from(memberships)
    .innerJoin(members, eq(members.id, memberships.memberId))
    .where(where)
    .orderBy(desc(memberships.memberId))
    .limit(limit);
  return rows.map((row) => ({ ...row, joinedAt: iso(row.joinedAt) }));
}

export async function listMembers(core: Core, teamId: string, { limit, cursor }: PageQuery): Promise<Page<Member>> {
  const where = and(eq(memberships.teamId, teamId), lt(memberships.memberId, idCursor("mem", cursor)));
  return toPage(await selectMembers(core, where, limit + 1), limit);
}

async function readMember(core: Core, teamId: string, memberId: string): Promise<Member> {
  const [member] = await selectMembers(core, membership(teamId, memberId), 1);
  if (!member) throw outOfReach("member");
  return member;
}

/** The check is inside the transaction, so that two owners who step down at once cannot both succeed. */
async function changeKeepingAnOwner(core: Core, teamId: string, change: Statement): Promise<void> {
  const owners = sql`(SELECT memberId FROM memberships WHERE teamId = ${teamId} AND role = 'owner')`;
  const { ok } = await transact(core, [
    change,
    ensure("ownerLeft", sql`EXISTS ${owners}`),
    core.db.delete(invitations).where(and(eq(invitations.teamId, teamId), sql`invitedBy NOT IN ${owners}`)),
  ]);
  if (!ok) throw new ShiraseError("CONFLICT", "A team needs an owner. Make another member an owner first.");
}

export async function setRole(core: Core, teamId: string, memberId: string, role: Role): Promise<Member> {
  const change = core.db.update(memberships).set({ role }).where(membership(teamId, memberId));
  await changeKeepingAnOwner(core, teamId, change);
  return readMember(core, teamId, memberId);
}

export async function removeMember(core: Core, teamId: string, memberId: string): Promise<void> {
  await readMember(core, teamId, memberId);
  await changeKeepingAnOwner(core, teamId, core.db.delete(memberships).where(membership(teamId, memberId)));
}
