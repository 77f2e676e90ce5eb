import { eq } from "drizzle-orm";
import { moves } from "../../control/schema.ts";
import { type Control, type Core, openDatabase } from "../../platform/core.ts";
import { withoutFence } from "../../platform/fence.ts";

export type MoveRow = typeof moves.$inferSelect;

/** A move under way, with handles that its own fences do not stop. */
export interface Move extends MoveRow {
  control: Control;
  from: Core;
  to: Core;
}

/** Another runner has taken this step, and goes on from there. */
export class Overtaken extends Error {}

export async function openMove(control: Control, target: number): Promise<Move | undefined> {
  const row = await control.db.select().from(moves).where(eq(moves.target, target)).get();
  const open = (database: number): Core => withoutFence(openDatabase(control, database));
  return row && { ...row, control, from: open(row.source), to: open(row.target) };
}

/** On cron's queue, where no broadcast's backlog can keep a fence up. */
export async function wakeMove(control: Control, target: number, delayMs = 0): Promise<void> {
  await control.queues.cron.send({ kind: "move", database: target }, { delaySeconds: Math.ceil(delayMs / 1000) });
}
