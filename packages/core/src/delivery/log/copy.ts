import type { CopiedSend } from "@shirase/contract/drafts";
import { ShiraseError } from "@shirase/contract/errors";
import type { To } from "@shirase/contract/notify";
import { and, eq } from "drizzle-orm";
import type { App } from "../../apps/app.ts";
import type { Audience } from "../../audience/audience.ts";
import { subscriptions } from "../../audience/schema.ts";
import type { Core } from "../../platform/core.ts";
import { among } from "../../platform/sql.ts";
import { notifications } from "../store/schema.ts";
import { getNotification } from "./notifications.ts";

/** Where all who were named have gone, the list is empty, which a send refuses. It never widens to everyone. */
async function selectionOf(core: Core, app: App, audience: Audience): Promise<To | undefined> {
  switch (audience.kind) {
    case "everyone":
      return undefined;
    case "filter":
      return {};
    case "users":
      return { userIds: audience.userIds };
    case "subscriptions":
      return { subscriptionIds: audience.subscriptionIds };
    case "topics":
      return { topics: audience.topics };
    case "tags":
      return { tags: { all: audience.all, any: audience.any, none: audience.none } };
    case "endpoints": {
      const named = and(eq(subscriptions.appId, app.id), among(subscriptions.endpoint, audience.endpoints));
      const devices = await core.db.select({ id: subscriptions.id }).from(subscriptions).where(named);
      return { subscriptionIds: devices.map(({ id }) => `sub_${id}`) };
    }
  }
}

/** A send as a body for `POST /notify`. It holds its template's text, and its time only if that is still to come. */
export async function copyNotification(core: Core, app: App, id: string): Promise<CopiedSend> {
  const { kind, status, payload } = await getNotification(core, app, id);
  const [row] = await core.db
    .select({ source: notifications.source })
    .from(notifications)
    .where(eq(notifications.id, id));
  if (kind !== "send" || !payload || row?.source.kind !== "audience")
    throw new ShiraseError("CONFLICT", "Only a single send can be copied, and this is none.");
  const { audience } = row.source;
  const selection = await selectionOf(core, app, audience);
  const { template: _template, sendAt, localTime, ...fields } = payload;
  return {
    send: {
      ...fields,
      ...(status === "scheduled" && { sendAt, localTime }),
      to: selection && { ...selection, ...audience.and },
      exceptUserIds: audience.exceptUserIds,
      onlyLocales: audience.onlyLocales,
    },
  };
}
