import { eq } from "drizzle-orm";
import type { App } from "../../apps/app.ts";
import type { Audience } from "../../audience/audience.ts";
import { appZones } from "../../audience/schema.ts";
import { walkDevices } from "../../audience/walk.ts";
import type { Core } from "../../platform/core.ts";
import { instantOf } from "../../platform/local-time.ts";
import { DAY, utcDay } from "../../platform/time.ts";

/** Devices read for each schedule that is shown. A larger audience is taken to be in all the app's zones. */
const SAMPLE_SIZE = 200;

/** Of the zones whose clocks agree now and in a week, one stands for all: there are hundreds. */
async function readAppZones(core: Core, app: App): Promise<string[]> {
  const rows = await core.db.select({ zone: appZones.timezone }).from(appZones).where(eq(appZones.appId, app.id));
  const times = [0, 8 * DAY].map((ahead) => `${utcDay(core.now() + ahead)}T00:00`);
  const byClock = new Map(rows.map(({ zone }) => [String(times.map((time) => instantOf(time, zone))), zone]));
  return [...byClock.values()];
}

/** Gives a function from an audience to the zones of its devices, or the app's zone if it has none. */
export function zoneReader(core: Core, app: App): (audience: Audience) => Promise<string[]> {
  const known = new Map<string, Promise<string[]>>();
  let allZones: Promise<string[]> | undefined;

  async function read(whole: Audience): Promise<string[]> {
    const isLong = whole.kind === "users" && whole.userIds.length > SAMPLE_SIZE;
    const audience = isLong ? { ...whole, userIds: whole.userIds.slice(0, SAMPLE_SIZE) } : whole;
    const devices = await walkDevices(core, { appId: app.id, audience }, 0, SAMPLE_SIZE);
    const zones = devices.filter(({ wanted }) => wanted).map(({ timezone }) => timezone ?? app.settings.timezone);
    if (isLong || devices.length === SAMPLE_SIZE) {
      allZones ??= readAppZones(core, app);
      zones.push(...(await allZones));
    }
    return zones.length > 0 ? [...new Set(zones)] : [app.settings.timezone];
  }

  return (audience) => {
    const key = JSON.stringify(audience);
    const zones = known.get(key) ?? read(audience);
    known.set(key, zones);
    return zones;
  };
}
