import type { Preferences } from "@shirase/contract/preferences";
import { explain } from "@shirase/contract/reasons";
import type { InactiveReason } from "@shirase/contract/subscriptions";
import type { Obstacle } from "@shirase/contract/trace";
import type { App } from "../../apps/app.ts";
import { recipientPreferences } from "../../audience/recipient.ts";
import type { SubscriptionRow, UserRow } from "../../audience/schema.ts";
import type { Subject } from "./subject.ts";

type Found = Omit<Obstacle, "subscriptionId">;

const SUBSCRIBE_AGAIN = "The person has to subscribe again.";

export const INACTIVE: Record<InactiveReason, { text: string; fix: string }> = {
  gone: {
    text: "The push service ended the subscription, usually because the person blocked notifications or cleared the site's data",
    fix: SUBSCRIBE_AGAIN,
  },
  retired: { text: "Three notifications in a row failed for it", fix: "Its next visit to your site revives it." },
  unsubscribed: { text: "It was unsubscribed", fix: SUBSCRIBE_AGAIN },
  replaced: { text: "Its browser has made a newer subscription", fix: "Trace the newer one, or the user." },
};

const UNKNOWN_USER: Found = {
  code: "unknown_user",
  reason: "This app has no user with that id",
  fix: "Check its spelling and case, and that your page passes a user token when they are logged in.",
};
const NO_DEVICE: Found = {
  code: "no_device",
  reason: "There is no active device",
  fix: "The person has to subscribe.",
};

function ofPreferences(owner: string, { pausedUntil, quietHours, categories }: Preferences, now: number): Found[] {
  const found: Found[] = [];
  const add = (code: Obstacle["code"], what: string, preferences: Preferences): void =>
    void found.push({ code, reason: `${owner} has ${what}`, fix: null, preferences });
  const off = Object.entries(categories ?? {}).filter(([, wanted]) => !wanted);
  if (pausedUntil && Date.parse(pausedUntil) > now) add("paused", `paused until ${pausedUntil}`, { pausedUntil });
  if (quietHours) add("quiet_hours", `quiet hours from ${quietHours.start} to ${quietHours.end}`, { quietHours });
  if (off.length > 0)
    add("category_off", `turned off: ${off.map(([name]) => name).join(", ")}`, { categories: Object.fromEntries(off) });
  return found;
}

/** What is in force on the device and does not come from its user. */
function ownPreferences(device: SubscriptionRow, user: UserRow | undefined): Preferences {
  const [all, users] = [recipientPreferences(device, user), recipientPreferences(null, user)];
  const categories = Object.entries(all.categories ?? {}).filter(
    ([name]) => !Object.hasOwn(users.categories ?? {}, name),
  );
  return {
    pausedUntil: users.pausedUntil ? null : all.pausedUntil,
    quietHours: users.quietHours ? null : all.quietHours,
    categories: Object.fromEntries(categories),
  };
}

function ofDevice(device: SubscriptionRow, { kind, user }: Subject, now: number): Found[] {
  if (device.inactiveReason === null) return ofPreferences(`sub_${device.id}`, ownPreferences(device, user), now);
  const { text, fix } = INACTIVE[device.inactiveReason];
  return kind === "device" ? [{ code: "device_inactive", reason: `The device is inactive. ${text}`, fix }] : [];
}

export function findObstacles(app: App, subject: Subject, now: number): Obstacle[] {
  const { kind, user, devices } = subject;
  const general: Found[] = user ? ofPreferences(user.id, recipientPreferences(null, user), now) : [];
  if (kind === "user" && devices.every(({ inactiveReason }) => inactiveReason !== null))
    general.unshift(user ? NO_DEVICE : UNKNOWN_USER);
  if (app.suspendedAt !== null) general.unshift({ code: "team_suspended", ...explain("team_suspended") });
  return [
    ...general.map((found) => ({ ...found, subscriptionId: null })),
    ...devices.flatMap((device) =>
      ofDevice(device, subject, now).map((found) => ({ ...found, subscriptionId: `sub_${device.id}` })),
    ),
  ];
}
