import type { Conversions } from "@shirase/contract/reports";
import { type SQL, sql } from "drizzle-orm";
import type { SQLiteColumn } from "drizzle-orm/sqlite-core";
import { bare, excluded } from "../../platform/sql.ts";

type Amounts = Conversions["value"];

/** Finer than any currency's smallest coin, and coarser than what binary fractions leave behind. */
const DECIMALS = 4;

/** Each currency's sum, in the order of their codes. */
export function sumAmounts(all: Amounts[]): Amounts {
  const byCurrency = Map.groupBy(all.flatMap(Object.entries), ([currency]) => currency);
  const sums = [...byCurrency].map(([currency, own]) => {
    const sum = own.reduce((total, [, amount]) => total + amount, 0);
    return [currency, Number(sum.toFixed(DECIMALS))] as const;
  });
  return Object.fromEntries(sums.filter(([, sum]) => sum !== 0).sort());
}

/** For an upsert's SET: adds the new row's counters, and its amounts currency by currency. */
export function addExcluded(counters: SQLiteColumn[], amounts: SQLiteColumn): SQL {
  const merged = sql`SELECT json_group_object(currency, amount) FROM (
    SELECT part.key AS currency, round(sum(part.value), ${sql.raw(`${DECIMALS}`)}) AS amount
    FROM json_each(json_array(json(${amounts}), json(${excluded(amounts)}))) AS side, json_each(side.value) AS part
    GROUP BY part.key)`;
  const sums = counters.map((column) => sql`${bare(column)} = ${column} + ${excluded(column)}`);
  return sql`${sql.join(sums, sql`, `)}, ${bare(amounts)} = iif(${excluded(amounts)} = '{}', ${amounts}, (${merged}))`;
}
