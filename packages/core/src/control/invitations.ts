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
import { teams } from "../apps/schema.ts";
import { ensure, transact } from "../platform/commit.ts";
import type { Core } from "../platform/core.ts";
import { newId } from "../platform/ids.ts";
import { idCursor, toPage } from "../platform/pages.ts";
import { randomToken, sha256 } from "../platform/secrets.ts";
import { DAY, iso } from "../platform/time.ts";
import { invitationEmail } from "./emails.ts";
import { countEmail, type Mailer, sendWithinLimit } from "./mailer.ts";
import { findMemberByEmail, type MemberRow, outOfReach } from "./members.ts";
import { invitations, memberships } from "./schema.ts";
import { teamAs, teamsOf } from "./teams.ts";

type InvitationRow = typeof invitations.$inferSelect;
type OpenInvitation = InvitationRow & InvitationPreview;

function toInvitation({ id, email, role, createdAt, expiresAt }: InvitationRow): Invitation {
  return { id, email, role, createdAt: iso(createdAt), expiresAt: iso(expiresAt) };
}

function openIn(core: Core, teamId: string): SQL | undefined {
  return and(eq(invitations.teamId, teamId), gt(invitations.expiresAt, core.now()));
}

function noLongerOpen(): ShiraseError {
  return new ShiraseError("NOT_FOUND", "This invitation was used, withdrawn or has expired. Ask for a new one.");
}

/** Replaces an earlier invitation to the same address, whose link stops working. */
export async function invite(
  core: Core,
  mailer: Mailer | undefined,
  { team, member }: { team: TeamSummary; member: MemberRow },
  { email, role }: InvitationInput,
): Promise<CreatedInvitation> {
  const known = await findMemberByEmail(core, email);
  if (known && (await teamsOf(core, known.id, eq(teams.id, team.id))).length > 0) {
    throw fieldError("CONFLICT", "email", "is a member of this team already");
  }

  const token = randomToken(24);
  const createdAt = core.now();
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
  const { ok } = await transact(core, [
    core.db.delete(invitations).where(and(eq(invitations.teamId, team.id), eq(invitations.email, email))),
    ensure(
      "invitationLimit",
      sql`(SELECT count(*) FROM invitations WHERE ${openIn(core, team.id)}) < ${openInvitations}`,
    ),
    core.db.insert(invitations).values(row),
  ]);
  if (!ok) {
    throw new ShiraseError("INVALID_INPUT", `A team can have ${openInvitations} open invitations. Withdraw one first.`);
  }

  const url = `${core.settings.publicUrl}/invite?token=${token}`;
  const emailed =
    mailer !== undefined &&
    (await countEmail(core, team.id, openInvitations)) &&
    (await sendWithinLimit(core, mailer, email, invitationEmail(member.email, team.name, role, url)));
  return { ...toInvitation(row), url, emailed };
}

export async function listInvitations(core: Core, teamId: string, query: PageQuery): Promise<Page<Invitation>> {
  const rows = await core.db
    .select()
    .from(invitations)
    .where(and(openIn(core, teamId), lt(invitations.id, idCursor("inv", query.cursor))))
    .orderBy(desc(invitations.id))
    .limit(query.limit + 1);
  return toPage(rows.map(toInvitation), query.limit);
}

export async function withdrawInvitation(core: Core, teamId: string, id: string): Promise<void> {
  const { meta } = await core.db.delete(invitations).where(and(eq(invitations.teamId, teamId), eq(invitations.id, id)));
  if (meta.changes === 0) throw outOfReach("invitation");
}

export async function readInvitation(core: Core, token: string): Promise<OpenInvitation> {
  const [found] = await core.db
    .select({ invitation: invitations, teamName: teams.name })
    .from(invitations)
    .innerJoin(teams, eq(teams.id, invitations.teamId))
    .where(and(eq(invitations.tokenHash, await sha256(token)), gt(invitations.expiresAt, core.now())));
  if (!found) throw noLongerOpen();
  return { ...found.invitation, teamName: found.teamName };
}

/** A link that was passed on, or that leaked, is of no use to an account under another address. */
export async function readInvitationFor(core: Core, token: string, email: string): Promise<OpenInvitation> {
  const invitation = await readInvitation(core, token);
  if (invitation.email === email) return invitation;
  throw new ShiraseError("INSUFFICIENT_SCOPE", `This invitation is for ${invitation.email}. Use that address.`);
}

export async function acceptInvitation(
  core: Core,
  member: Pick<MemberRow, "id" | "email">,
  token: string,
): Promise<TeamSummary> {
  const { id, teamId, role } = await readInvitationFor(core, token, member.email);
  const { ok } = await transact(core, [
    ensure("invitationOpen", sql`EXISTS (SELECT 1 FROM invitations WHERE id = ${id})`),
    core.db.delete(invitations).where(eq(invitations.id, id)),
    core.db
      .insert(memberships)
      .values({ teamId, memberId: member.id, role, joinedAt: core.now() })
      .onConflictDoNothing(),
  ]);
  if (!ok) throw noLongerOpen();
  return teamAs(core, member.id, teamId, "viewer");
}
