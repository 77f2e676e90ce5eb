import { ShiraseError } from "@shirase/contract/errors";
import type { Subscription, SubscriptionEdit } from "@shirase/contract/subscriptions";
import type { App } from "../apps/app.ts";
import type { Core } from "../platform/core.ts";
import { saveSubscriptions } from "./save-subscriptions.ts";
import { findSubscription, toSubscription } from "./subscriptions.ts";

/** An inactive subscription stays so. */
export async function editSubscription(
  core: Core,
  app: App,
  id: string,
  edit: SubscriptionEdit,
): Promise<Subscription> {
  const { channel, service, endpoint, p256dh, auth } = await findSubscription(core, app, id);
  const { effects } = await saveSubscriptions(core, app, "edit", [
    { ...edit, channel, service, endpoint, p256dh, auth },
  ]);
  if (effects[0] instanceof ShiraseError) throw effects[0];
  return toSubscription(await findSubscription(core, app, id));
}
