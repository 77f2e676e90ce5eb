import type { ShiraseError } from "@shirase/contract/errors";
import { Name, type Page } from "@shirase/contract/fields";
import type { ImportResult } from "@shirase/contract/imports";
import { parse } from "@shirase/contract/parse";
import { ScheduleInput } from "@shirase/contract/reminders";
import type { ImportedVapidKey, VapidKey } from "@shirase/contract/vapid-keys";
import { type Api, pagesOf } from "./api.ts";
import { feedStore } from "./feeds.ts";
import { journeyStore } from "./journeys.ts";
import { isObject } from "./json-shapes.ts";
import type { Kind, Row } from "./own-format.ts";
import { segmentStore } from "./segments.ts";
import { templateStore } from "./templates.ts";

/** Stores rows of one kind, or in a dry run says what storing them would do. */
export type Store = (rows: Row[]) => Promise<ImportResult>;

type Effect = "created" | "changed" | "unchanged";

const LabelledSchedule = ScheduleInput.extend({ label: Name });

/** For the few keys and schedules, whose routes take one at a time. */
function oneByOne(store: (row: Row) => Promise<Effect>): Store {
  return async (rows) => {
    const result: ImportResult = { created: 0, updated: 0, unchanged: 0, rejected: [] };
    for (const [index, row] of rows.entries()) {
      try {
        const effect = await store(row);
        result[effect === "created" ? "created" : "updated"]++;
        if (effect === "unchanged") result.unchanged++;
      } catch (error) {
        const { code, message } = error as ShiraseError;
        if (!/^(INVALID_(INPUT|KEYS|URL)|MISSING_FIELDS|PAYLOAD_TOO_LARGE)$/.test(code)) throw error;
        result.rejected.push({ index, code, error: message });
      }
    }
    return result;
  };
}

export async function listVapidKeys(api: Api): Promise<VapidKey[]> {
  return (await api<Page<VapidKey>>("GET", "/vapid-keys")).data;
}

interface Destination {
  store: Record<Kind, Store>;
  /** Always a dry run. */
  checkSubscriptions: Store;
}

export function openDestination(api: Api, keys: VapidKey[], dryRun: boolean): Destination {
  const held = new Set<unknown>(keys.map(({ publicKey }) => publicKey));
  const unstored = new Set<unknown>();
  let schedules: Row[] | undefined;

  // A key that the app holds is left alone, so that an old export does not undo a rotation.
  async function storeKey(pair: Row): Promise<Effect> {
    if (held.has(pair.publicKey)) return "unchanged";
    const { publicKey } = await api<ImportedVapidKey>("PUT", "/vapid-key", { ...pair, dryRun });
    held.add(publicKey);
    if (dryRun) unstored.add(publicKey);
    return "created";
  }

  async function storeSchedule({ schedule }: Row): Promise<Effect> {
    if (!schedules) {
      schedules = [];
      for await (const page of pagesOf<Row>(api, "/schedules")) schedules.push(...page);
    }
    const { label, ...rule } = isObject(schedule) ? schedule : ({} as Row);
    const wanted = parse(LabelledSchedule, { ...rule, label }, "schedule");
    const { nextAt: _, ...known } = schedules.find((each) => each.label === label) ?? {};
    // A row that leaves `enabled` out keeps it.
    const stored = LabelledSchedule.safeParse({
      ...known,
      enabled: wanted.enabled === undefined ? undefined : known.enabled,
    });
    if (JSON.stringify(stored.data) === JSON.stringify(wanted)) return "unchanged";
    if (!dryRun) await api("PUT", `/schedules/${encodeURIComponent(wanted.label)}`, rule);
    return "label" in known ? "changed" : "created";
  }

  function importSubscriptions(rows: Row[], dryRun: boolean): Promise<ImportResult> {
    // The real run would have stored that key by now.
    const subscriptions = rows.map((row) =>
      unstored.has(row.vapidPublicKey) ? { ...row, vapidPublicKey: undefined } : row,
    );
    return api("POST", "/subscriptions/import", { subscriptions, dryRun });
  }

  return {
    store: {
      vapidKey: oneByOne(storeKey),
      segment: oneByOne(segmentStore(api, dryRun)),
      template: oneByOne(templateStore(api, dryRun)),
      journey: oneByOne(journeyStore(api, dryRun)),
      feed: oneByOne(feedStore(api, dryRun)),
      schedule: oneByOne(storeSchedule),
      user: (users) => api("POST", "/users/import", { users, dryRun }),
      subscription: (rows) => importSubscriptions(rows, dryRun),
    },
    checkSubscriptions: (rows) => importSubscriptions(rows, true),
  };
}
