import { and, eq } from "drizzle-orm";
import type { Control } from "../platform/core.ts";
import type { Mailer, OutgoingEmail } from "./mailer.ts";
import { members, memberships, teams } from "./schema.ts";

/** The binding's limit for one message. */
const MAX_RECIPIENTS = 50;

/** False if the e-mail should be tried again. */
export async function mailOwners(
  control: Control,
  mailer: Mailer,
  teamId: string,
  write: (teamName: string) => OutgoingEmail,
): Promise<boolean> {
  const owners = await control.db
    .select({ email: members.email, teamName: teams.name })
    .from(memberships)
    .innerJoin(members, eq(members.id, memberships.memberId))
    .innerJoin(teams, eq(teams.id, memberships.teamId))
    .where(and(eq(memberships.teamId, teamId), eq(memberships.role, "owner")))
    .orderBy(memberships.joinedAt)
    .limit(MAX_RECIPIENTS);
  if (!owners[0]) return true;
  return mailer(
    owners.map(({ email }) => email),
    write(owners[0].teamName),
  );
}
