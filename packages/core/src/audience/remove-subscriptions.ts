import type { Removal, Removed } from "@shirase/contract/removals";
import type { SQL } from "drizzle-orm";
import type { App } from "../apps/app.ts";
import { audit } from "../apps/audit.ts";
import { WROTE } from "../platform/audit.ts";
import { commit } from "../platform/commit.ts";
import type { Core } from "../platform/core.ts";
import { serialCursor } from "../platform/pages.ts";
import { toAudience } from "./audience.ts";
import { countAudience } from "./count.ts";
import { expandTo } from "./expand-filter.ts";
import { deactivate } from "./subscriptions.ts";
import { leadWithRarestTag, walkDevices } from "./walk.ts";

/** Every tenant waits while a step runs. */
const DEVICES_PER_STEP = 500;
const STEPS_PER_REQUEST = 100;
/** Each is a row that this request writes. */
const WEBHOOK_MESSAGES_PER_REQUEST = 10_000;

/** Unsubscribes the devices that a send to `to` would reach, as many as one request can. */
export async function removeSubscriptions(core: Core, app: App, { to, dryRun, cursor }: Removal): Promise<Removed> {
  const audience = toAudience({ to });
  if (dryRun) return { removed: await countAudience(core, app.id, audience), nextCursor: null };

  await expandTo(core, app.id, to);
  const walk = { appId: app.id, audience: await leadWithRarestTag(core, app.id, audience) };
  let after = cursor === undefined ? 0 : serialCursor("sub", cursor);
  let [removed, messages] = [0, 0];
  for (let step = 0; step < STEPS_PER_REQUEST && messages < WEBHOOK_MESSAGES_PER_REQUEST; step++) {
    const page = await walkDevices(core, walk, after, DEVICES_PER_STEP);
    const ids = page.flatMap(({ id, wanted }) => (wanted ? id : []));
    const statements = deactivate(core, app.id, ids, "unsubscribed");
    const { rows } = await commit(core, [
      ...statements,
      ...(ids.length > 0 ? audit(core, app.id, "subscriptions.removed", { when: WROTE, once: true }) : []),
    ]);
    removed += ids.length;
    // The first statement raises the events, and returns a row for each message.
    if (statements[0]) messages += rows(statements[0] as SQL).length;
    if (page.length < DEVICES_PER_STEP) return { removed, nextCursor: null };
    after = page.at(-1)?.id as number;
  }
  return { removed, nextCursor: `sub_${after}` };
}
