import { LIMITS } from "@shirase/contract/limits";
import { hasCode, request } from "./api.ts";
import type { Update } from "./device-change.ts";
import { ShiraseError } from "./error.ts";
import type { Session } from "./session.ts";
import type { AttributeChange, Shirase } from "./types.ts";
import { findWorker, type Site } from "./worker-registration.ts";

function isStorable(value: unknown): boolean {
  if (typeof value === "string") return value.length <= LIMITS.attributeLength;
  return value === null || value === undefined || typeof value === "boolean" || Number.isFinite(value);
}

/** They may wait until the visitor subscribes, and a value that the server refused then would fail that. */
export function setAttributes(update: Update, change: AttributeChange): Promise<void> {
  const [bad] = Object.entries(change).find(([name, value]) => !name || !isStorable(value)) ?? [];
  if (bad !== undefined) {
    const message = `attributes.${bad}: must be text of up to ${LIMITS.attributeLength} characters, a number, true, false or null`;
    throw new ShiraseError("INVALID_INPUT", message);
  }
  return update(({ pending }) => {
    const attributes = { ...pending.attributes, ...change };
    const bytes = new TextEncoder().encode(JSON.stringify(attributes)).length;
    if (Object.keys(attributes).length > LIMITS.attributes || bytes > LIMITS.deviceChoiceBytes) {
      const message = `attributes: a page may set ${LIMITS.attributes}, of ${LIMITS.deviceChoiceBytes} bytes together`;
      throw new ShiraseError("INVALID_INPUT", message);
    }
    pending.attributes = attributes;
  });
}

/** `session` is the one at the time of the call, so that a later login gets no event of an earlier user's. */
export async function track(
  site: Site,
  shirase: Shirase,
  session: Session | undefined,
  name: string,
  data?: object,
): Promise<boolean> {
  if (session) {
    const send = (token: string): Promise<unknown> =>
      request(site, "POST", "events", { name, data }, { "shirase-user": token });
    await send(await session.token()).catch(async (error) => {
      if (!hasCode(error, "INVALID_USER_TOKEN")) throw error;
      return send(await session.renew());
    });
    return true;
  }
  if ((await shirase.status()).state !== "subscribed") return false;
  const { endpoint, keys } = (await (await findWorker(site))?.pushManager.getSubscription())?.toJSON() ?? {};
  await request(site, "POST", "events", { name, data, endpoint, auth: keys?.auth });
  return true;
}
