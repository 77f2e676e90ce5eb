import type { AudienceSample } from "@shirase/contract/segments";
import { sql } from "drizzle-orm";
import { selectAll } from "../platform/commit.ts";
import type { Core } from "../platform/core.ts";
import { iso } from "../platform/time.ts";
import type { Audience } from "./audience.ts";
import { DEVICE_AND_USER, deviceCandidates, deviceSelected, deviceWanted, type OpenWalk } from "./conditions.ts";
import { activeDevices, countAudience, firstPageSize } from "./count.ts";
import { device, user } from "./indexes.ts";
import { pushLocaleSql } from "./recipient.ts";
import { subscriptions } from "./schema.ts";
import { leadWithRarestTag, openNewWalk } from "./walk.ts";

/* Quick looks at an audience, for a form that is being filled in. Their cost does not grow with the app. */

const SLICES = 40;
/** The sample gives up after this many pages of candidates. */
const SAMPLE_PAGES = 10;

interface Slice {
  /** The end of its range of ids. */
  bound: number;
  first: number | null;
  last: number;
  read: number;
  live: number;
  matched: number;
}

async function open(core: Core, appId: string, audience: Audience): Promise<OpenWalk> {
  return openNewWalk(core, { appId, audience: await leadWithRarestTag(core, appId, audience) });
}

/** Old and new subscribers differ, so a slice is read from each part of the app's ids, and stands for that part. */
async function matchingShare(core: Core, walk: OpenWalk, low: number, high: number): Promise<number | undefined> {
  const size = Math.ceil(firstPageSize(walk) / SLICES);
  const edge = (slice: number): number => low + Math.ceil(((high + 1 - low) * slice) / SLICES);
  const wanted = sql`${deviceSelected(walk)} AND ${deviceWanted(walk)}`;
  const slices = await selectAll(
    core,
    Array.from(
      { length: SLICES },
      (
        _,
        slice,
      ) => sql<Slice>`SELECT ${edge(slice + 1)} AS bound, min(candidate.id) AS first, max(candidate.id) AS last,
          count(*) AS read, count(*) FILTER (WHERE ${device.inactiveReason} IS NULL) AS live,
          count(*) FILTER (WHERE ${wanted}) AS matched
        FROM (SELECT ${subscriptions.id} FROM ${subscriptions} WHERE ${subscriptions.appId} = ${walk.appId}
          AND ${subscriptions.id} >= ${edge(slice)} AND ${subscriptions.id} < ${edge(slice + 1)}
          ORDER BY 1 LIMIT ${size}) AS candidate ${DEVICE_AND_USER}`,
    ),
  );
  const weight = ({ bound, first, last, read }: Slice): number =>
    first === null || read < size ? 1 : (bound - first) / (last + 1 - first);
  const total = (count: "live" | "matched"): number =>
    slices.reduce((sum, each) => sum + each[count] * weight(each), 0);
  return total("live") > 0 ? total("matched") / total("live") : undefined;
}

/** Exact where that is as quick: for a list of names, for everyone, and for few candidates. */
export async function estimateAudience(
  core: Core,
  appId: string,
  audience: Audience,
): Promise<{ devices: number; exact: boolean }> {
  const exactly = async (): Promise<{ devices: number; exact: true }> => ({
    devices: await countAudience(core, appId, audience),
    exact: true,
  });
  const isWalked = ["topics", "tags", "filter"].includes(audience.kind);
  if (!isWalked && !(audience.kind === "everyone" && audience.onlyLocales)) return exactly();

  const walk = await open(core, appId, audience);
  const ofApp = sql`FROM ${subscriptions} WHERE ${subscriptions.appId} = ${appId}`;
  const { many, low, high, total } = await core.db.get<Record<"many" | "low" | "high" | "total", number>>(sql`
    SELECT (${deviceCandidates(walk, 0)} LIMIT 1 OFFSET ${firstPageSize(walk)}) AS many, ${activeDevices(appId)} AS total,
      (SELECT min(${subscriptions.id}) ${ofApp}) AS low, (SELECT max(${subscriptions.id}) ${ofApp}) AS high`);
  const share = many ? await matchingShare(core, walk, low, high) : undefined;
  return share === undefined ? exactly() : { devices: Math.round(share * total), exact: false };
}

type Sampled = AudienceSample["data"][number];
type SampledRow = Omit<Sampled, "id" | "lastSeenAt"> & { id: number; lastSeenAt: number | null };

/** The oldest few devices that the audience holds. */
export async function sampleAudience(
  core: Core,
  appId: string,
  audience: Audience,
  limit: number,
): Promise<AudienceSample> {
  const walk = await open(core, appId, audience);
  const size = firstPageSize(walk);
  const data: Sampled[] = [];
  let after = 0;
  for (let page = 0; page < SAMPLE_PAGES; page++) {
    const candidates = sql`${deviceCandidates(walk, after)} ORDER BY 1`;
    const rows = await core.db.all<SampledRow>(sql`
      SELECT ${device.id}, ${device.userId}, ${device.service}, ${device.country}, ${device.lastSeenAt},
        ${pushLocaleSql(device, user)} AS locale
      FROM (${candidates} LIMIT ${size}) AS candidate ${DEVICE_AND_USER}
      WHERE ${deviceWanted(walk)} LIMIT ${limit - data.length}`);
    data.push(...rows.map((row) => ({ ...row, id: `sub_${row.id}`, lastSeenAt: iso(row.lastSeenAt) })));
    if (data.length === limit) return { data, complete: false };
    const [last] = await core.db.all<{ id: number }>(sql`${candidates} LIMIT 1 OFFSET ${size - 1}`);
    if (!last) return { data, complete: true };
    after = last.id;
  }
  return { data, complete: false };
}
