import type { Draft, DraftInput, ListedDraft } from "@shirase/contract/drafts";
import { fieldError, notFound, ShiraseError } from "@shirase/contract/errors";
import type { Page, PageQuery } from "@shirase/contract/fields";
import { LIMITS } from "@shirase/contract/limits";
import { and, eq, gt, type SQL, sql } from "drizzle-orm";
import type { App } from "../apps/app.ts";
import { commitWithinStorage } from "../apps/storage.ts";
import { commitOne, ensure } from "../platform/commit.ts";
import type { Core } from "../platform/core.ts";
import { toPage } from "../platform/pages.ts";
import { iso } from "../platform/time.ts";
import { drafts } from "./schema.ts";

const listed = {
  label: drafts.label,
  title: sql<string | null>`substr(${drafts.send} ->> 'title', 1, 200)`,
  revision: drafts.revision,
  updatedAt: drafts.updatedAt,
};

function named(app: App, label: string): SQL | undefined {
  return and(eq(drafts.appId, app.id), eq(drafts.label, label));
}

export async function listDrafts(core: Core, app: App, { limit, cursor = "" }: PageQuery): Promise<Page<ListedDraft>> {
  const rows = await core.db
    .select(listed)
    .from(drafts)
    .where(and(eq(drafts.appId, app.id), gt(drafts.label, cursor)))
    .orderBy(drafts.label)
    .limit(limit + 1);
  return toPage(
    rows.map((row) => ({ ...row, updatedAt: iso(row.updatedAt) })),
    limit,
  );
}

export async function getDraft(core: Core, app: App, label: string): Promise<Draft> {
  const [row] = await core.db
    .select({ ...listed, send: drafts.send })
    .from(drafts)
    .where(named(app, label));
  if (!row) throw notFound("draft");
  return { ...row, updatedAt: iso(row.updatedAt) };
}

/** Saving what is already there changes nothing, so a request whose response was lost can be repeated. */
export async function putDraft(core: Core, app: App, label: string, { send, revision }: DraftInput): Promise<Draft> {
  const differs = sql`${drafts.send} <> ${JSON.stringify(send)}`;
  const newer = sql`SELECT 1 FROM ${drafts} WHERE ${named(app, label)} AND ${drafts.revision} <> ${revision} AND ${differs}`;
  const updatedAt = core.now();
  const { failedGuard } = await commitWithinStorage(core, app, [
    ...(revision === undefined ? [] : [ensure("draftUnchanged", sql`NOT EXISTS (${newer})`)]),
    core.db
      .insert(drafts)
      .values({ appId: app.id, label, send, revision: 1, updatedAt })
      .onConflictDoUpdate({
        target: [drafts.appId, drafts.label],
        set: { send, revision: sql`${drafts.revision} + 1`, updatedAt },
        setWhere: differs,
      }),
    ensure(
      "draftLimit",
      sql`(SELECT count(*) FROM ${drafts} WHERE ${drafts.appId} = ${app.id}) <= ${LIMITS.draftsPerApp}`,
    ),
  ]);
  if (failedGuard === "draftUnchanged")
    throw new ShiraseError("CONFLICT", "This draft has been changed elsewhere since you opened it.");
  if (failedGuard === "draftLimit")
    throw fieldError("INVALID_INPUT", "label", `would be one too many: an app can have ${LIMITS.draftsPerApp} drafts`);
  return getDraft(core, app, label);
}

export async function deleteDraft(core: Core, app: App, label: string): Promise<void> {
  await commitOne(core, core.db.delete(drafts).where(named(app, label)));
}
