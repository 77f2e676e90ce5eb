import type { Login } from "@shirase/contract/accounts";
import { ShiraseError } from "@shirase/contract/errors";
import type { Page, PageQuery } from "@shirase/contract/fields";
import { and, desc, eq, gt, lt } from "drizzle-orm";
import { commitOne } from "../platform/commit.ts";
import type { Control } from "../platform/core.ts";
import { idCursor, toPage } from "../platform/pages.ts";
import type { LoggedInMember } from "./members.ts";
import { logins } from "./schema.ts";

export async function listLogins(control: Control, member: LoggedInMember, query: PageQuery): Promise<Page<Login>> {
  const open = and(eq(logins.memberId, member.id), gt(logins.expiresAt, new Date(control.now())));
  const rows = await control.db
    .select()
    .from(logins)
    .where(and(open, lt(logins.id, idCursor("login", query.cursor))))
    .orderBy(desc(logins.id))
    .limit(query.limit + 1);
  const described = rows.map(({ id, userAgent, ipAddress, createdAt }) => ({
    id,
    current: id === member.loginId,
    userAgent: userAgent || null,
    ipAddress: ipAddress || null,
    createdAt: createdAt.toISOString(),
  }));
  return toPage(described, query.limit);
}

/** Gives its token, under which KV has a copy. */
export async function endLogin(control: Control, memberId: string, id: string): Promise<string> {
  const own = and(eq(logins.memberId, memberId), eq(logins.id, id));
  const [ended] = await commitOne(control, control.db.delete(logins).where(own).returning({ token: logins.token }));
  if (!ended) throw new ShiraseError("NOT_FOUND", "No such login. It may have ended already.");
  return ended.token;
}
