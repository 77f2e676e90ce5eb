import { describeFilter } from "@shirase/contract/filter-words";
import type { ExpandedFilter } from "@shirase/contract/filters";
import { sql } from "drizzle-orm";
import type { App } from "../../apps/app.ts";
import { type Conditions, filtersOf, labelFilters } from "../../audience/audience.ts";
import { expandStored, NOBODY, readDefinitions } from "../../audience/expand-filter.ts";
import { firstUnmetSql } from "../../audience/filter-sql.ts";
import { device, user } from "../../audience/indexes.ts";
import { subscriptions, users } from "../../audience/schema.ts";
import { transact } from "../../platform/commit.ts";
import type { Core } from "../../platform/core.ts";
import { chunked, rowsOf } from "../../platform/sql.ts";
import type { Send } from "./sends.ts";
import type { Subject } from "./subject.ts";

/** The first condition of a send that a device does not meet now, in words. Null stands for a user with no device. */
export type UnmetConditions = (send: Send, deviceId: number | null) => string | undefined;

/** Every other tenant waits for a batch, and a user can have a thousand devices. */
const ROWS_PER_BATCH = 2000;

/** The parts that must each hold. */
function requirements(filter: ExpandedFilter): ExpandedFilter[] {
  if ("all" in filter) return filter.all.flatMap(requirements);
  if ("not" in filter && "any" in filter.not) return filter.not.any.flatMap((each) => requirements({ not: each }));
  return [filter];
}

function keyOf({ source }: Send): string | undefined {
  const conditions = source?.audience.and;
  return conditions && JSON.stringify({ ...conditions, subscriptionIds: undefined });
}

export async function readUnmetConditions(
  core: Core,
  app: App,
  { userId, devices }: Subject,
  sends: Send[],
): Promise<UnmetConditions> {
  const keys = [...new Set(sends.flatMap((send) => keyOf(send) ?? []))];
  const stored = keys.map((key): [string, Conditions] => [key, JSON.parse(key)]);
  const definitions = await readDefinitions(
    core,
    app.id,
    stored.flatMap(([, conditions]) => filtersOf(conditions)),
  );
  const ids = [null, ...devices.map(({ id }) => id)];
  const scope = { appId: app.id, userId: sql`(asked.value ->> 1)`, now: core.now() };
  const questions = stored.flatMap(([key, conditions]) =>
    [...labelFilters(conditions), ...filtersOf(conditions).map((each) => expandStored(definitions, each))].map(
      (filter) => {
        const parts = requirements(filter);
        const query = sql<{ id: number | null; unmet: number | null }>`
          SELECT asked.value ->> 0 AS id, ${firstUnmetSql(scope, parts)} AS unmet
          FROM ${rowsOf(ids.map((id) => [id, userId]))} AS asked
          LEFT JOIN ${subscriptions} AS ${device} ON ${device.id} = asked.value ->> 0
          LEFT JOIN ${users} AS ${user} ON ${user.appId} = ${app.id} AND ${user.id} = ${scope.userId}`;
        return { key, parts, query };
      },
    ),
  );

  const words = new Map<string, string>();
  for (const batch of chunked(questions, Math.ceil(ROWS_PER_BATCH / ids.length), () => 1)) {
    const { rows } = await transact(
      core,
      batch.map(({ query }) => query),
    );
    for (const { key, parts, query } of batch) {
      for (const { id, unmet } of rows(query)) {
        const part = unmet === null ? undefined : parts[unmet];
        if (!part || words.has(`${id} ${key}`)) continue;
        words.set(
          `${id} ${key}`,
          part === NOBODY ? "is in a segment that has since been deleted" : describeFilter(part),
        );
      }
    }
  }
  return (send, deviceId) => words.get(`${deviceId} ${keyOf(send)}`);
}
