import { LIMITS } from "@shirase/contract/limits";
import { type Conversions, DIMENSIONS, type Dimension } from "@shirase/contract/reports";
import { sql } from "drizzle-orm";
import type { Message } from "../../content/message.ts";
import type { Statement } from "../../platform/commit.ts";
import { bare, chunked, rowsOf } from "../../platform/sql.ts";
import { utcDay } from "../../platform/time.ts";
import { addExcluded, sumAmounts } from "./amounts.ts";
import type { Delivery } from "./deliveries.ts";
import { dailyResults } from "./result-schema.ts";
import type { DeliveryStatus } from "./tally.ts";

/** Where in the reports a push counts. */
export type Heading = Partial<Record<Dimension, string>> & { day: string };

export interface DailyResult {
  under: Heading;
  sent?: number;
  clicked?: number;
  conversions?: number;
  value?: Conversions["value"];
}

/** A reminder's or a schedule's label is its collapse key. */
export function headingOf(
  { campaign, category, label, recurring, collapseKey }: Partial<Message>,
  plannedAt: number,
): Heading {
  return { day: utcDay(plannedAt), campaign, category, label: label ?? (recurring ? collapseKey : undefined) };
}

type Row = Omit<typeof dailyResults.$inferSelect, "appId">;

function toRows(results: DailyResult[]): Row[] {
  const placed = results.flatMap((result) => {
    const named = DIMENSIONS.flatMap((dimension) => {
      const key = result.under[dimension];
      return key === undefined ? [] : { dimension, key };
    });
    const places = result.conversions ? [...named, { dimension: "app", key: "" } as const] : named;
    return places.map((place) => ({ ...result, place: { ...place, day: result.under.day } }));
  });
  return [...Map.groupBy(placed, ({ place }) => JSON.stringify(place)).values()].map((own) => {
    const sum = (field: "sent" | "clicked" | "conversions"): number =>
      own.reduce((all, each) => all + (each[field] ?? 0), 0);
    return {
      ...(own[0] as (typeof own)[number]).place,
      sent: sum("sent"),
      clicked: sum("clicked"),
      conversions: sum("conversions"),
      value: sumAmounts(own.map(({ value = {} }) => value)),
    };
  });
}

/**
 * It writes nothing for a push with no campaign, category or label. Users name their own reminders, so a day takes only
 * so many keys, and counts further ones together.
 */
export function addDailyResults(appId: string, results: DailyResult[]): Statement[] {
  const { dimension, day, key, sent, clicked, conversions, value } = dailyResults;
  const ofDay = sql`${dailyResults} WHERE ${dailyResults.appId} = ${appId}
    AND ${dimension} = given ->> 'dimension' AND ${day} = given ->> 'day'`;
  return chunked(toRows(results)).map(
    (
      rows,
    ) => sql`INSERT INTO ${dailyResults} (${bare(dailyResults.appId, dimension, day, key, sent, clicked, conversions, value)})
      SELECT ${appId}, given ->> 'dimension', given ->> 'day',
        CASE WHEN known THEN given ->> 'key'
          WHEN place > ${LIMITS.reportKeysPerDay} THEN ''
          WHEN place + (SELECT count(*) FROM ${ofDay}) <= ${LIMITS.reportKeysPerDay} THEN given ->> 'key' ELSE '' END,
        given ->> 'sent', given ->> 'clicked', given ->> 'conversions', given ->> 'value'
      FROM (SELECT given, known, row_number() OVER (PARTITION BY known, given ->> 'dimension', given ->> 'day'
          ORDER BY given ->> 'sent' DESC) AS place
        FROM (SELECT given, EXISTS (SELECT 1 FROM ${ofDay} AND ${key} = given ->> 'key') AS known
          FROM (SELECT listed.value AS given FROM ${rowsOf(rows)} AS listed)))
      WHERE true ON CONFLICT DO UPDATE SET ${addExcluded([sent, clicked, conversions], value)}`,
  );
}

interface Recorded {
  batch: { createdAt: number };
  messages: Message[];
  recorded: DeliveryStatus[];
  deliveries: Delivery[];
}

/** The pushes that have become sent since they were last recorded, less any that no longer are. */
export function newlySent({ batch, messages, recorded, deliveries }: Recorded): DailyResult[] {
  const sent = new Map<number, number>();
  for (const [slot, { outcome, message }] of deliveries.entries()) {
    const change = Number(outcome === "sent") - Number(recorded[slot]?.outcome === "sent");
    if (change !== 0) sent.set(message, (sent.get(message) ?? 0) + change);
  }
  return [...sent].map(([index, count]) => ({
    under: headingOf(messages[index] as Message, batch.createdAt),
    sent: count,
  }));
}
