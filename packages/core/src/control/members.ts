import { type Member, ROLES, type Role } from "@shirase/contract/accounts";
import type { TeamAction } from "@shirase/contract/audit-actions";
import { ShiraseError } from "@shirase/contract/errors";
import type { Page, PageQuery } from "@shirase/contract/fields";
import { and, desc, eq, inArray, lt, ne, notInArray, type SQL, sql } from "drizzle-orm";
import { WROTE } from "../platform/audit.ts";
import { ensure, type Statement, transact } from "../platform/commit.ts";
import type { Control } from "../platform/core.ts";
import { idCursor, toPage } from "../platform/pages.ts";
import { iso } from "../platform/time.ts";
import { auditTeam, auditTeams } from "./audit.ts";
import { credentials, invitations, logins, members, memberships, teams } from "./schema.ts";

export type MemberRow = typeof members.$inferSelect;
export type LoggedInMember = MemberRow & { loginId: string; loggedInAt: number };

/** Better Auth's name for a password among a member's credentials. */
export const PASSWORD_PROVIDER = "credential";

/** Also the response for another team's id, so that nobody learns whether it exists. */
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

export async function findMemberByLogin(control: Control, token: string): Promise<LoggedInMember | undefined> {
  const [row] = await control.db
    .select({ member: members, loginId: logins.id, createdAt: logins.createdAt })
    .from(logins)
    .innerJoin(members, eq(members.id, logins.memberId))
    .where(eq(logins.token, token));
  return row && { ...row.member, loginId: row.loginId, loggedInAt: row.createdAt.getTime() };
}

export function loginsOf(control: Control, memberId: string): Promise<{ token: string }[]> {
  return control.db.select({ token: logins.token }).from(logins).where(eq(logins.memberId, memberId));
}

/** Null for a member who logs in only with GitHub. */
export async function readPasswordHash(control: Control, memberId: string): Promise<string | null> {
  const [stored] = await control.db
    .select({ hash: credentials.password })
    .from(credentials)
    .where(and(eq(credentials.memberId, memberId), eq(credentials.providerId, PASSWORD_PROVIDER)));
  return stored?.hash ?? null;
}

export function findMember(control: Control, id: string): Promise<MemberRow | undefined> {
  return control.db.select().from(members).where(eq(members.id, id)).get();
}

export function findMemberByEmail(control: Control, email: string): Promise<MemberRow | undefined> {
  return control.db.select().from(members).where(eq(members.email, email)).get();
}

function membership(teamId: string, memberId: string): SQL | undefined {
  return and(eq(memberships.teamId, teamId), eq(memberships.memberId, memberId));
}

async function selectMembers(control: Control, where: SQL | undefined, limit: number): Promise<Member[]> {
  const rows = await control.db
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

export async function listMembers(
  control: Control,
  teamId: string,
  { limit, cursor }: PageQuery,
): Promise<Page<Member>> {
  const where = and(eq(memberships.teamId, teamId), lt(memberships.memberId, idCursor("mem", cursor)));
  return toPage(await selectMembers(control, where, limit + 1), limit);
}

async function readMember(control: Control, teamId: string, memberId: string): Promise<Member> {
  const [member] = await selectMembers(control, membership(teamId, memberId), 1);
  if (!member) throw outOfReach("member");
  return member;
}

/** The check is inside the transaction, so that two owners who step down at once cannot both succeed. */
async function changeKeepingAnOwner(control: Control, teamId: string, change: Statement[]): Promise<void> {
  const owners = control.db
    .select({ id: memberships.memberId })
    .from(memberships)
    .where(and(eq(memberships.teamId, teamId), eq(memberships.role, "owner")));
  const { ok } = await transact(control, [
    ...change,
    ensure("ownerLeft", sql`EXISTS ${owners}`),
    control.db
      .delete(invitations)
      .where(and(eq(invitations.teamId, teamId), notInArray(invitations.invitedBy, owners))),
  ]);
  if (!ok) throw new ShiraseError("CONFLICT", "A team needs an owner. Make another member an owner first.");
}

export async function setRole(control: Control, teamId: string, memberId: string, role: Role): Promise<Member> {
  const change = control.db
    .update(memberships)
    .set({ role })
    .where(and(membership(teamId, memberId), ne(memberships.role, role)));
  await changeKeepingAnOwner(control, teamId, [
    change,
    ...auditTeam(control, teamId, "member.role_changed", { target: memberId, detail: role, when: WROTE }),
  ]);
  return readMember(control, teamId, memberId);
}

export async function removeMember(control: Control, teamId: string, memberId: string): Promise<void> {
  await readMember(control, teamId, memberId);
  const action = "id" in control.actor && control.actor.id === memberId ? "member.left" : "member.removed";
  await changeKeepingAnOwner(control, teamId, [
    control.db.delete(memberships).where(membership(teamId, memberId)),
    ...auditTeam(control, teamId, action, { target: memberId, when: WROTE }),
  ]);
}

/** The statements that record something of a member in the log of each of their teams. */
export function auditMember(control: Control, memberId: string, action: TeamAction): Statement[] {
  const theirs = control.db
    .select({ id: memberships.teamId })
    .from(memberships)
    .where(eq(memberships.memberId, memberId));
  return auditTeams(control, inArray(teams.id, theirs), action, memberId);
}
