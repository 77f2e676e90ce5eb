import { base64 } from "@scure/base";
import { fieldError, notFound, ShiraseError } from "@shirase/contract/errors";
import type { Page, PageQuery } from "@shirase/contract/fields";
import { LIMITS } from "@shirase/contract/limits";
import type { CreatedWebhook, Webhook, WebhookChange, WebhookInput } from "@shirase/contract/webhooks";
import { and, desc, eq, isNotNull, isNull, like, lt, ne, notExists, or, type SQL, sql } from "drizzle-orm";
import type { App } from "../../apps/app.ts";
import { audit } from "../../apps/audit.ts";
import { type WebhookRow, webhookMessages, webhooks } from "../../apps/events-schema.ts";
import { hasRow, WROTE } from "../../platform/audit.ts";
import { commit, ensure } from "../../platform/commit.ts";
import type { Core } from "../../platform/core.ts";
import { idPrefix, idSuffixOf } from "../../platform/ids.ts";
import { idCursor, toPage } from "../../platform/pages.ts";
import { bare } from "../../platform/sql.ts";
import { deleteSome, inSteps } from "../../platform/steps.ts";
import { targetProblem } from "../../platform/target.ts";
import { iso } from "../../platform/time.ts";

/** An invocation may make 1,000 queries. */
const DELETE_STEPS = 800;
/** A message is in several indexes, and every tenant waits while a step runs. */
const MESSAGES_PER_STEP = 150;

type ShownColumns = Pick<WebhookRow, "id" | "url" | "events" | "disabledReason" | "failingSince" | "createdAt">;

function toWebhook({ id, url, events, disabledReason, failingSince, createdAt }: ShownColumns): Webhook {
  return {
    id,
    url,
    events,
    enabled: disabledReason === null,
    disabledReason,
    failingSince: iso(failingSince),
    createdAt: iso(createdAt),
  };
}

function checkTarget(core: Core, url: string | undefined): void {
  const problem = url && targetProblem(core.settings, url);
  if (problem) throw fieldError("INVALID_URL", "url", problem);
}

export function named(app: App, id: string): SQL {
  return sql`${webhooks.id} = ${id} AND ${webhooks.appId} = ${app.id}`;
}

export async function findWebhook(core: Core, app: App, id: string): Promise<WebhookRow> {
  const [row] = await core.db.select().from(webhooks).where(named(app, id));
  if (!row) throw notFound("webhook");
  return row;
}

/** A repeat with the same `idempotencyKey` and input gives the webhook that the first request made. */
export async function createWebhook(
  core: Core,
  app: App,
  { url, events }: WebhookInput,
  idempotencyKey: string = crypto.randomUUID(),
): Promise<CreatedWebhook> {
  checkTarget(core, url);
  const secret = `whsec_${base64.encode(crypto.getRandomValues(new Uint8Array(24)))}`;
  const createdAt = core.now();
  const sealedSecret = await core.keyring.seal(app.id, secret);
  const suffix = await idSuffixOf([app.id, idempotencyKey, url, events]);
  const repeated = core.db
    .select()
    .from(webhooks)
    .where(and(eq(webhooks.appId, app.id), like(webhooks.id, `%${suffix}`)));
  const row = {
    id: idPrefix("wh", createdAt) + suffix,
    appId: app.id,
    url,
    events,
    sealedSecret,
    disabledReason: null,
    failingSince: null,
    createdAt,
  };
  const { ok } = await commit(core, [
    ensure("firstRequest", notExists(repeated)),
    ensure(
      "webhookLimit",
      sql`(SELECT count(*) FROM ${webhooks} WHERE ${webhooks.appId} = ${app.id}) < ${LIMITS.webhooksPerApp}`,
    ),
    core.db.insert(webhooks).values(row),
    // The rest of a URL can be a secret.
    ...audit(core, app.id, "webhook.created", { target: row.id, detail: new URL(url).host }),
  ]);
  if (ok) return { ...toWebhook(row), secret };
  const [earlier] = await repeated;
  if (!earlier)
    throw new ShiraseError("INVALID_INPUT", `An app can have ${LIMITS.webhooksPerApp} webhooks. Delete one first.`);
  return { ...toWebhook(earlier), secret: await core.keyring.unseal(app.id, earlier.sealedSecret) };
}

export async function listWebhooks(core: Core, app: App, { limit, cursor }: PageQuery): Promise<Page<Webhook>> {
  const where = and(eq(webhooks.appId, app.id), lt(webhooks.id, idCursor("wh", cursor)));
  return toPage(
    (
      await core.db
        .select()
        .from(webhooks)
        .where(where)
        .orderBy(desc(webhooks.id))
        .limit(limit + 1)
    ).map(toWebhook),
    limit,
  );
}

export async function changeWebhook(
  core: Core,
  app: App,
  id: string,
  { url, events, enabled }: WebhookChange,
): Promise<Webhook> {
  checkTarget(core, url);
  const disabledReason = enabled === undefined ? undefined : enabled ? null : "It was turned off by hand.";
  // Only another URL, or enabling what was disabled, is a fresh start.
  const restarts = or(
    url === undefined ? undefined : ne(webhooks.url, url),
    enabled ? isNotNull(webhooks.disabledReason) : undefined,
  );
  const failingSince = sql`iif(${restarts ?? sql`false`}, NULL, ${webhooks.failingSince})`;
  const differs = or(
    restarts,
    events && ne(webhooks.events, events),
    enabled === false ? isNull(webhooks.disabledReason) : undefined,
  );
  const entry = {
    target: id,
    detail: url && new URL(url).host,
    when: hasRow(webhooks, named(app, id), differs ?? sql`false`),
  };
  const update = core.db
    .update(webhooks)
    .set({ url, events, disabledReason, failingSince })
    .where(named(app, id))
    .returning();
  const [row] = (await commit(core, [...audit(core, app.id, "webhook.changed", entry), update])).rows(update);
  if (!row) throw notFound("webhook");
  return toWebhook(row);
}

/** Its messages go first, in steps, so that a request that is repeated after a crash finds those that are left. */
export async function deleteWebhook(core: Core, app: App, id: string): Promise<void> {
  await findWebhook(core, app, id);
  const stop = sql`UPDATE ${webhooks} SET ${bare(webhooks.disabledReason)} = 'It is being deleted.' WHERE ${named(app, id)}`;
  const messages = sql`${webhookMessages.appId} = ${app.id} AND ${webhookMessages.webhookId} = ${id}`;
  if ((await inSteps(core, DELETE_STEPS, [stop, deleteSome(webhookMessages, messages, MESSAGES_PER_STEP)])) === 0) {
    const message = "This webhook has more messages than one request can delete. Repeat the request.";
    throw new ShiraseError("RATE_LIMITED", message, { retryAfter: 1 });
  }
  await commit(core, [
    core.db.delete(webhooks).where(named(app, id)),
    ...audit(core, app.id, "webhook.deleted", { target: id, when: WROTE }),
  ]);
}
