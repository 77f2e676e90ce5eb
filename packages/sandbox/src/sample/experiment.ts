import type { Accepted } from "@shirase/contract/notify";
import type { DeclarativePush } from "@shirase/contract/wire";
import { bodyOf } from "../stack/http.ts";
import type { Stack } from "../stack.ts";
import { SAMPLE_TAG } from "./story.ts";
import { chance, type Visitor } from "./visitors.ts";
import { whenDone } from "./when-done.ts";

const VARIANTS = [
  { name: "plain", title: "New: the soup box" },
  { name: "question", title: "Cold outside? Soup is on its way" },
];
/** For each variant, the share that clicks. */
const APPEAL = [0.06, 0.18];
const [ORDERS_ANYWAY, ORDERS_AFTER_CLICK] = [0.02, 0.7];

/** Two headlines and a holdout, with the clicks and the orders that followed. */
export async function addExperiment(stack: Stack, visitors: Visitor[]): Promise<void> {
  const { id } = bodyOf(
    await stack.api<Accepted>("POST", "/notify", {
      body: "Four soups and a loaf, every week until March.",
      to: { tags: { any: [SAMPLE_TAG] } },
      ...{ variants: VARIANTS, holdout: 0.2, goal: "purchase", campaign: "soup-box", bypassQuietHours: true },
    }),
  );
  await whenDone(stack, id);
  for (const [index, { device, endpoint }] of visitors.entries()) {
    const push: DeclarativePush | undefined = JSON.parse(device.messages.at(-1)?.text ?? "null");
    const appeal = APPEAL[VARIANTS.findIndex(({ title }) => title === push?.notification.title)] ?? 0;
    const clicks = chance("soup", index) < appeal;
    if (clicks) bodyOf(await stack.api("POST", "/receipts", { receipt: push?.shirase?.receipt, event: "clicked" }));
    if (chance("orders soup", index) < (clicks ? ORDERS_AFTER_CLICK : ORDERS_ANYWAY))
      bodyOf(await stack.api("POST", "/events", { name: "purchase", value: 39, endpoint }));
  }
}
