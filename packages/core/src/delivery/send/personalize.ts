import { recipientZone } from "../../audience/recipient.ts";
import { deviceScope, readAttributes, userScope } from "../../content/attributes.ts";
import { mentions } from "../../content/check-liquid.ts";
import { renderFor } from "../../content/render.ts";
import type { Core } from "../../platform/core.ts";
import { mark } from "../store/deliveries.ts";
import type { Claim } from "./claim.ts";
import type { Sendable } from "./recheck.ts";

/**
 * Gives each Liquid message its recipient's own text, and skips those for whom it comes out unusable. The text is
 * stored nowhere, so a retry renders it anew.
 */
export async function personalize(core: Core, { app, users }: Claim, sendables: Sendable[]): Promise<Sendable[]> {
  const liquid = sendables.filter(({ message }) => message.scopes);
  if (liquid.length === 0) return sendables;

  const byContent = [...Map.groupBy(liquid, ({ message }) => message.content)];
  const needing = (scope: "user" | "device"): Sendable[] =>
    byContent.flatMap(([content, alike]) => (mentions(content, scope) ? alike : []));
  const held = await readAttributes(
    core,
    app.id,
    needing("user").flatMap(({ device }) => device.userId ?? []),
    needing("device").map(({ device }) => device.id),
  );

  return sendables.flatMap((sendable) => {
    const { message, device, delivery, locale } = sendable;
    if (!message.scopes) return sendable;
    const timezone = recipientZone(device, users.get(device.userId)) ?? app.settings.timezone;
    const person = {
      user: userScope(device.userId, held.users.get(device.userId)),
      device: deviceScope(device.id, held.devices.get(device.id), { locale, timezone }),
      locale,
    };
    const { content, problem } = renderFor(message, person, app.siteUrl);
    if (!problem) return { ...sendable, message: { ...message, content } };
    mark(delivery, "skipped", problem.code, problem.detail);
    return [];
  });
}
