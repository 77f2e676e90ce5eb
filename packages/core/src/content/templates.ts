import { fieldError, notFound, ShiraseError } from "@shirase/contract/errors";
import type { Page, PageQuery } from "@shirase/contract/fields";
import { LIMITS } from "@shirase/contract/limits";
import type { Template, TemplatePayload } from "@shirase/contract/templates";
import { and, eq, gt, ne, not, type SQL, sql } from "drizzle-orm";
import type { App } from "../apps/app.ts";
import { audit } from "../apps/audit.ts";
import { commitWithinStorage } from "../apps/storage.ts";
import { hasRow, WROTE } from "../platform/audit.ts";
import { commit, ensure, untilCommitted } from "../platform/commit.ts";
import type { Core } from "../platform/core.ts";
import { toPage } from "../platform/pages.ts";
import { iso } from "../platform/time.ts";
import { checkMessage, toMessage } from "./message.ts";
import { templates } from "./schema.ts";

declare module "../platform/core.ts" {
  interface Plugins {
    /** Selects what reads the template for each send, and keeps no copy. `owner` is the thing in words. */
    templateReaders(appId: string, label: string): SQL<{ owner: string }>;
  }
}

function named(app: App, label: string): SQL | undefined {
  return and(eq(templates.appId, app.id), eq(templates.label, label));
}

function toTemplate({ label, payload, updatedAt }: typeof templates.$inferSelect): Template {
  return { label, payload, updatedAt: iso(updatedAt) };
}

export async function listTemplates(core: Core, app: App, { limit, cursor = "" }: PageQuery): Promise<Page<Template>> {
  const rows = await core.db
    .select()
    .from(templates)
    .where(and(eq(templates.appId, app.id), gt(templates.label, cursor)))
    .orderBy(templates.label)
    .limit(limit + 1);
  return toPage(rows.map(toTemplate), limit);
}

export async function getTemplate(core: Core, app: App, label: string): Promise<Template> {
  const [row] = await core.db.select().from(templates).where(named(app, label));
  if (!row) throw notFound("template");
  return toTemplate(row);
}

export async function putTemplate(core: Core, app: App, label: string, payload: TemplatePayload): Promise<Template> {
  if (new Blob([JSON.stringify(payload)]).size > LIMITS.templateBytes) {
    const problem = `must be at most ${LIMITS.templateBytes} bytes, all languages together`;
    throw fieldError("PAYLOAD_TOO_LARGE", "payload", problem);
  }
  // Its links are checked against vars only when a send has brought its own.
  checkMessage({ ...toMessage(payload, "users", false), scopes: {} }, app, "payload.");
  const row = { appId: app.id, label, payload, updatedAt: core.now() };
  const count = sql`(SELECT count(*) FROM ${templates} WHERE ${templates.appId} = ${app.id})`;
  const edited = hasRow(templates, named(app, label), ne(templates.payload, payload));
  const { ok } = await commitWithinStorage(core, app, [
    ...audit(core, app.id, "template.created", { target: label, when: not(hasRow(templates, named(app, label))) }),
    ...audit(core, app.id, "template.changed", { target: label, when: edited }),
    core.db
      .insert(templates)
      .values(row)
      .onConflictDoUpdate({ target: [templates.appId, templates.label], set: { payload, updatedAt: row.updatedAt } }),
    ensure("templateLimit", sql`${count} <= ${LIMITS.templatesPerApp}`),
  ]);
  if (ok) return toTemplate(row);
  throw fieldError(
    "INVALID_INPUT",
    "label",
    `would be one too many: an app can have ${LIMITS.templatesPerApp} templates`,
  );
}

/** Whatever else has named it has a copy, and goes on. */
export async function deleteTemplate(core: Core, app: App, label: string): Promise<void> {
  const readers = core.plugins.templateReaders(app.id, label);
  await untilCommitted(async () => {
    const { ok } = await commit(core, [
      ensure("templateUnused", sql`NOT EXISTS (${readers})`),
      core.db.delete(templates).where(named(app, label)),
      ...audit(core, app.id, "template.deleted", { target: label, when: WROTE }),
    ]);
    if (ok) return true;
    const owners = (await core.db.all<{ owner: string }>(readers)).map(({ owner }) => owner);
    if (owners.length === 0) return null;
    throw new ShiraseError("CONFLICT", `This template is used by ${owners.join(", ")}. Change or remove that first.`);
  });
}
