import { ShiraseError } from "@shirase/contract/errors";
import { and, eq, exists, inArray, ne, notExists, type SQL, sql } from "drizzle-orm";
import { alias } from "drizzle-orm/sqlite-core";
import { auditMember, type MemberRow } from "../control/members.ts";
import { credentials, invitations, logins, members, memberships, oneTimeTokens } from "../control/schema.ts";
import { teamsOf } from "../control/teams.ts";
import { turnOffTwoFactor } from "../control/two-factor.ts";
import { ensure, transact, untilCommitted } from "../platform/commit.ts";
import type { Control } from "../platform/core.ts";
import { among } from "../platform/sql.ts";
import { markTeamsDeleted, stopTeams, teamIsMoving } from "./delete-team.ts";

const others = alias(memberships, "others");

/** For a row of `memberships`: its team's other members. */
function otherMembers(control: Control, only?: SQL): SQL {
  const sameTeam = and(eq(others.teamId, memberships.teamId), ne(others.memberId, memberships.memberId));
  return control.db.select({ id: others.memberId }).from(others).where(and(sameTeam, only)).getSQL();
}

function onlyOperator(): ShiraseError {
  const message = "You are the only operator of this service. Set up another operator before deleting this account.";
  return new ShiraseError("CONFLICT", message);
}

function lastOwner(teamName: string): ShiraseError {
  const message = `You are the only owner of "${teamName}", which has other members. Make one of them an owner, or delete the team.`;
  return new ShiraseError("CONFLICT", message);
}

/**
 * Also deletes each team that has no other member. `forgetCopies` removes what is kept outside D1. It comes first,
 * because once the rows are gone nothing leads to those copies, and nobody can repeat the request.
 */
export async function deleteAccount(
  control: Control,
  { id, email, operator }: MemberRow,
  forgetCopies: () => Promise<void>,
): Promise<void> {
  const { db } = control;
  const own = eq(memberships.memberId, id);
  const ownTeams = (only?: SQL) => db.select({ id: memberships.teamId }).from(memberships).where(and(own, only));
  const alone = sql`NOT EXISTS (${otherMembers(control)})`;
  const ownerless = sql`NOT EXISTS (${otherMembers(control, eq(others.role, "owner"))})`;
  const otherOperators = db
    .select({ id: members.id })
    .from(members)
    .where(and(eq(members.operator, true), ne(members.id, id)));

  const deletedTeams = await untilCommitted(async () => {
    if (operator && !(await otherOperators.get())) throw onlyOperator();
    const [stranded] = await teamsOf(control, id, sql`${ownerless} AND NOT (${alone})`);
    if (stranded) throw lastOwner(stranded.name);
    const teamIds = (await ownTeams(alone)).map((team) => team.id);
    await forgetCopies();
    const { ok, failedGuard } = await transact(control, [
      ...(operator ? [ensure("operatorLeft", exists(otherOperators))] : []),
      ensure("stillAlone", notExists(ownTeams(and(among(memberships.teamId, teamIds), sql`NOT (${alone})`)))),
      ...markTeamsDeleted(control, teamIds),
      ensure("ownerLeft", notExists(ownTeams(ownerless))),
      db.delete(invitations).where(and(inArray(invitations.teamId, ownTeams()), eq(invitations.invitedBy, id))),
      db.delete(invitations).where(eq(invitations.email, email)),
      ...auditMember(control, id, "member.left"),
      db.delete(memberships).where(own),
      db.delete(logins).where(eq(logins.memberId, id)),
      db.delete(credentials).where(eq(credentials.memberId, id)),
      db.delete(oneTimeTokens).where(eq(oneTimeTokens.value, id)),
      ...turnOffTwoFactor(control, id),
      db.delete(members).where(eq(members.id, id)),
    ]);
    if (failedGuard === "notMoving") throw teamIsMoving();
    return ok ? teamIds : null;
  });
  await stopTeams(control, deletedTeams);
}
