import { notFound } from "@shirase/contract/errors";
import { explain } from "@shirase/contract/reasons";
import type { TemplatePreview, TemplatePreviewInput } from "@shirase/contract/templates";
import { resolveContent } from "@shirase/contract/wire";
import { and, desc, eq, sql } from "drizzle-orm";
import type { App } from "../apps/app.ts";
import { usersNamed } from "../audience/indexes.ts";
import { pushLocale, recipientZone } from "../audience/recipient.ts";
import { type SubscriptionRow, subscriptions, users } from "../audience/schema.ts";
import { findSubscription } from "../audience/subscriptions.ts";
import type { Core } from "../platform/core.ts";
import { deviceScope, userScope } from "./attributes.ts";
import { missingDefaults } from "./check-liquid.ts";
import { checkMessage, toMessage } from "./message.ts";
import { type Person, renderFor } from "./render.ts";
import { resolvePayload } from "./resolve.ts";

async function newestDevice(core: Core, app: App, userId: string): Promise<SubscriptionRow | undefined> {
  const active = sql`+${subscriptions.inactiveReason} IS NULL`;
  const [device] = await core.db
    .select()
    .from(subscriptions)
    .where(and(eq(subscriptions.appId, app.id), eq(subscriptions.userId, userId), active))
    .orderBy(desc(subscriptions.id))
    .limit(1);
  return device;
}

async function findPerson(core: Core, app: App, input: TemplatePreviewInput): Promise<Person> {
  const named = input.subscriptionId ? await findSubscription(core, app, input.subscriptionId) : undefined;
  const userId = input.userId ?? named?.userId ?? null;
  const [user] =
    userId === null
      ? []
      : await core.db
          .select()
          .from(users)
          .where(usersNamed(app.id, [userId]));
  if (input.userId !== undefined && !user) throw notFound("user");
  const device = named ?? (user && (await newestDevice(core, app, user.id)));
  const locale = input.locale ?? pushLocale(device, user);
  const timezone = recipientZone(device, user) ?? app.settings.timezone;
  return {
    user: userScope(userId, user?.attributes),
    device: device && deviceScope(device.id, device.attributes, { locale, timezone }),
    locale,
  };
}

/** The payload as a send would render it for one person. It is always taken as Liquid. */
export async function previewTemplate(core: Core, app: App, input: TemplatePreviewInput): Promise<TemplatePreview> {
  const payload = await resolvePayload(core, app, input.payload, "payload.");
  const vars = { ...payload.vars, ...input.vars };
  const message = toMessage({ ...payload, vars }, "users", true);
  // Without the vars, so that a link which they spoil is shown with the rest.
  checkMessage({ ...message, scopes: {} }, app, "payload.");

  const person = await findPerson(core, app, input);
  const { content, problem } = renderFor(message, person, app.siteUrl);
  const shown = resolveContent(content, { notificationId: "", siteUrl: app.siteUrl, locale: person.locale });
  const warnings = missingDefaults(message.content, vars);
  return {
    title: shown.title,
    body: shown.body,
    url: content.url ? shown.navigate : null,
    icon: shown.icon,
    image: shown.image,
    actions: shown.actions?.map(({ action, title, navigate }) => ({ action, title, url: navigate })),
    skipped: problem && explain(problem.code, problem.detail).reason,
    warnings: warnings.length > 0 ? warnings : undefined,
  };
}
