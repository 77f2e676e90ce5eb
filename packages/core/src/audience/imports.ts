import { ShiraseError } from "@shirase/contract/errors";
import type { ImportResult } from "@shirase/contract/imports";

export type Effect = "created" | "changed" | "unchanged";

/** A refusal is the effect of one change, and does not stop the others. */
export function effectOf(change: () => Effect): Effect | ShiraseError {
  try {
    return change();
  } catch (error) {
    if (error instanceof ShiraseError) return error;
    throw error;
  }
}

/** Reads each row on its own, saves the good ones together, and reports every row by its index. */
export async function importRows<Change>(
  rows: unknown[],
  read: (row: unknown) => Change | Promise<Change>,
  save: (changes: Change[]) => Promise<(Effect | ShiraseError)[]>,
): Promise<ImportResult> {
  const effects: (Effect | ShiraseError)[] = [];
  const good = new Map<number, Change>();
  for (const [index, row] of rows.entries()) {
    try {
      good.set(index, await read(row));
    } catch (error) {
      if (!(error instanceof ShiraseError)) throw error;
      effects[index] = error;
    }
  }
  const saved = await save([...good.values()]);
  for (const [position, index] of [...good.keys()].entries()) effects[index] = saved[position] as Effect | ShiraseError;

  const count = (wanted: Effect): number => effects.filter((effect) => effect === wanted).length;
  return {
    created: count("created"),
    updated: count("changed") + count("unchanged"),
    unchanged: count("unchanged"),
    rejected: effects.flatMap((effect, index) =>
      effect instanceof ShiraseError ? [{ index, code: effect.code, error: effect.message }] : [],
    ),
  };
}
