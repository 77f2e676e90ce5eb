import type { Core } from "../../platform/core.ts";
import { readBlocks } from "./access.ts";

/** Those of a user's items with no resource that is revoked, or that was resolved after the item was accepted. */
export async function withOpenResources<Item extends { acceptedAt: number; resources: string[] }>(
  core: Core,
  appId: string,
  userId: string,
  items: Item[],
): Promise<Item[]> {
  const addressed = items.map(({ resources }) => ({ userId, resources }));
  const blocks = await readBlocks(core, appId, 0, addressed);
  return items.filter(({ acceptedAt, resources }) => {
    const times = resources.map((resource) => blocks.resolvedAt({ userId, resources: [resource] }));
    return !blocks.isRevoked({ userId, resources }) && !times.some((at) => Number.isFinite(at) && at >= acceptedAt);
  });
}
