import {
  ACCOUNT_LIMITS,
  type CreatedInvitation,
  type Invitation,
  type InvitationInput,
  type InvitationPreview,
  type TeamSummary,
} from "@shirase/contract/accounts";
import { fieldError, ShiraseError } from "@shirase/contract/errors";
import type { Page, PageQuery } from "@shirase/contract/fields";
import { and, desc, eq, gt, lt, type SQL, sql } from "drizzle-orm";
import { WROTE } from "../platform/audit.ts";
import { ensure, transact } from "../platform/commit.ts";
import type { Control } from "../platform/core.ts";
import { newId } from "../platform/ids.ts";
import { idCursor, toPage } from "../platform/pages.ts";
import { randomToken, sha256 } from "../platform/secrets.ts";
import { DAY, iso } from "../platform/time.ts";
import { asMember, auditTeam } from "./audit.ts";
import { invitationEmail } from "./emails.ts";
import { countEmail, type Mailer, sendWithinLimit } from "./mailer.ts";
import { findMemberByEmail, type MemberRow, outOfReach } from "./members.ts";
import { invitations, memberships, teams } from "./schema.ts";
import { teamAs, teamsOf } from "./teams.ts";

type InvitationRow = typeof invitations.$inferSelect;
type OpenInvitation = InvitationRow & InvitationPreview;

function toInvitation({ id, email, role, createdAt, expiresAt }: InvitationRow): Invitation {
  return { id, email, role, createdAt: iso(createdAt), expiresAt: iso(expiresAt) };
}

function openIn(control: Control, teamId: string): SQL | undefined {
  return and(eq(invitations.teamId, teamId), gt(invitations.expiresAt, control.now()));
}

function noLongerOpen(): ShiraseError {
  return new ShiraseError("NOT_FOUND", "This invitation was used, withdrawn or has expired. Ask for a new one.");
}

/** Replaces an earlier invitation to the same address, whose link stops working. */
export async function invite(
  control: Control,
  mailer: Mailer | undefined,
  { team, member }: { team: TeamSummary; member: MemberRow },
  { email, role }: InvitationInput,
): Promise<CreatedInvitation> {
  const known = await findMemberByEmail(control, email);
  if (known && (await teamsOf(control, known.id, eq(teams.id, team.id))).length > 0) {
    throw fieldError("CONFLICT", "email", "is a member of this team already");
  }

  const token = randomToken(24);
  const createdAt = control.now();
  const row = {
    id: newId("inv", createdAt),
    teamId: team.id,
    email,
    role,
    invitedBy: member.id,
    tokenHash: await sha256(token),
    createdAt,
    expiresAt: createdAt + ACCOUNT_LIMITS.invitationDays * DAY,
  };
  const { openInvitations } = ACCOUNT_LIMITS;
  const { ok } = await transact(control, [
    control.db.delete(invitations).where(and(eq(invitations.teamId, team.id), eq(invitations.email, email))),
    ensure(
      "invitationLimit",
      sql`(SELECT count(*) FROM ${invitations} WHERE ${openIn(control, team.id)}) < ${openInvitations}`,
    ),
    control.db.insert(invitations).values(row),
    ...auditTeam(control, team.id, "invitation.created", { target: row.id, detail: role }),
  ]);
  if (!ok) {
    throw new ShiraseError("INVALID_INPUT", `A team can have ${openInvitations} open invitations. Withdraw one first.`);
  }

  const url = `${control.settings.publicUrl}/invite?token=${token}`;
  const emailed =
    mailer !== undefined &&
    (await countEmail(control, team.id, openInvitations)) &&
    (await sendWithinLimit(control, mailer, email, invitationEmail(member.email, team.name, role, url)));
  return { ...toInvitation(row), url, emailed };
}

export async function listInvitations(control: Control, teamId: string, query: PageQuery): Promise<Page<Invitation>> {
  const rows = await control.db
    .select()
    .from(invitations)
    .where(and(openIn(control, teamId), lt(invitations.id, idCursor("inv", query.cursor))))
    .orderBy(desc(invitations.id))
    .limit(query.limit + 1);
  return toPage(rows.map(toInvitation), query.limit);
}

export async function withdrawInvitation(control: Control, teamId: string, id: string): Promise<void> {
  const named = and(eq(invitations.teamId, teamId), eq(invitations.id, id));
  const deletion = control.db.delete(invitations).where(named).returning();
  const { rows } = await transact(control, [
    deletion,
    ...auditTeam(control, teamId, "invitation.withdrawn", { target: id, when: WROTE }),
  ]);
  if (rows(deletion).length === 0) throw outOfReach("invitation");
}

export async function readInvitation(control: Control, token: string): Promise<OpenInvitation> {
  const [found] = await control.db
    .select({ invitation: invitations, teamName: teams.name })
    .from(invitations)
    .innerJoin(teams, eq(teams.id, invitations.teamId))
    .where(and(eq(invitations.tokenHash, await sha256(token)), gt(invitations.expiresAt, control.now())));
  if (!found) throw noLongerOpen();
  return { ...found.invitation, teamName: found.teamName };
}

/** A link that was passed on, or that leaked, is of no use to an account under another address. */
export async function readInvitationFor(control: Control, token: string, email: string): Promise<OpenInvitation> {
  const invitation = await readInvitation(control, token);
  if (invitation.email === email) return invitation;
  throw new ShiraseError("INSUFFICIENT_SCOPE", `This invitation is for ${invitation.email}. Use that address.`);
}

export async function acceptInvitation(
  control: Control,
  member: Pick<MemberRow, "id" | "email">,
  token: string,
): Promise<TeamSummary> {
  const { id, teamId, role } = await readInvitationFor(control, token, member.email);
  const { ok } = await transact(control, [
    ensure("invitationOpen", sql`EXISTS (SELECT 1 FROM ${invitations} WHERE ${invitations.id} = ${id})`),
    control.db.delete(invitations).where(eq(invitations.id, id)),
    control.db
      .insert(memberships)
      .values({ teamId, memberId: member.id, role, joinedAt: control.now() })
      .onConflictDoNothing(),
    ...auditTeam(asMember(control, member.id), teamId, "member.joined", {
      target: member.id,
      detail: role,
      when: WROTE,
    }),
  ]);
  if (!ok) throw noLongerOpen();
  return teamAs(control, member.id, teamId, "viewer");
}
