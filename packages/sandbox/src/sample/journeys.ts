import { READY_JOURNEYS } from "@shirase/contract/ready-journeys";
import { bodyOf } from "../stack/http.ts";
import type { Stack } from "../stack.ts";

/** Some of the users have filled a cart, and every third of those has bought it. */
export async function addJourneys(stack: Stack, userIds: string[]): Promise<void> {
  const [cart, welcome] = [READY_JOURNEYS["abandoned-cart"], READY_JOURNEYS.welcome];
  bodyOf(await stack.api("PUT", "/journeys/sample-abandoned-cart", cart?.definition));
  // Disabled, since it would greet the owner's own browser with words that they did not choose.
  bodyOf(await stack.api("PUT", "/journeys/sample-welcome", { ...welcome?.definition, enabled: false }));
  const events = userIds
    .slice(0, 24)
    .flatMap((userId, index) =>
      ["cart_updated", ...(index % 3 === 0 ? ["purchase"] : [])].map((name) => ({ name, userId })),
    );
  if (events.length > 0) bodyOf(await stack.api("POST", "/events/batch", { events }));
}
