import type { World } from "./world.ts";

/** Rows as D1 itself reports them, and the characters of JSON that came from it and went to it. */
export interface Cost {
  rowsRead: number;
  rowsWritten: number;
  bytesRead: number;
  bytesWritten: number;
}

export interface Measured {
  total: Cost;
  /** The most of each that one call took. Every other tenant of the database waits for a call. */
  call: Cost;
  /** The statement that read the most rows. */
  costliest: string;
}

const noCost = (): Cost => ({ rowsRead: 0, rowsWritten: 0, bytesRead: 0, bytesWritten: 0 });

function metered(db: D1Database, report: (statements: object[], results: D1Result[]) => void) {
  function wrap(query: string, params: unknown[], statement: D1PreparedStatement) {
    async function all() {
      const result = await statement.all();
      report([{ query, params }], [result]);
      return result;
    }
    return {
      query,
      params,
      statement,
      bind: (...values: unknown[]) => wrap(query, values, statement.bind(...values)),
      run: all,
      all,
      // raw() has no meta, and all() loses columns of the same name, so a read is made twice.
      raw: async () =>
        /^select/i.test(query) ? all().then(() => statement.raw()) : (await all()).results.map(Object.values),
    };
  }
  return {
    prepare: (query: string) => wrap(query, [], db.prepare(query)),
    async batch(list) {
      const results = await db.batch(list.map(({ statement }) => statement));
      report(list, results);
      return results;
    },
  };
}

/** Gives a function that runs some work and tells what it asked of all the world's databases. */
export function createMeter(world: World): (work: () => Promise<unknown>) => Promise<Measured> {
  let [measured, mostRows] = [undefined as Measured | undefined, 0];

  function report(statements, results: D1Result[]) {
    if (!measured) return;
    const cost = noCost();
    for (const [index, { meta, results: rows }] of results.entries()) {
      cost.rowsRead += meta.rows_read;
      cost.rowsWritten += meta.rows_written;
      cost.bytesRead += JSON.stringify(rows).length;
      cost.bytesWritten += JSON.stringify(statements[index].params).length;
      if (meta.rows_read <= mostRows) continue;
      mostRows = meta.rows_read;
      measured.costliest = statements[index].query.replace(/\s+/g, " ").replaceAll('"', "");
    }
    for (const [measure, amount] of Object.entries(cost)) {
      measured.total[measure] += amount;
      measured.call[measure] = Math.max(measured.call[measure], amount);
    }
  }

  const databases = Object.entries(world.env).filter(([name, db]) => db && /^(CONTROL_DB|DB(_\d+)?)$/.test(name));
  world.env = { ...world.env, ...Object.fromEntries(databases.map(([name, db]) => [name, metered(db, report)])) };

  return async (work) => {
    const result = { total: noCost(), call: noCost(), costliest: "" };
    [measured, mostRows] = [result, 0];
    await work().finally(() => (measured = undefined));
    return result;
  };
}
