import { MAX_PLANS, type OperatorPlan, type Plan, type PlanInput } from "@shirase/contract/billing";
import { fieldError, ShiraseError } from "@shirase/contract/errors";
import { isBuiltIn, PLAN_NAMES, PLANS, type PlanLimits, type PlanName } from "@shirase/contract/plans";
import { and, eq, isNull, ne, notExists, sql } from "drizzle-orm";
import { ensure, type Statement, transact } from "../platform/commit.ts";
import type { Control } from "../platform/core.ts";
import { rowsOf } from "../platform/sql.ts";
import { auditTeams } from "./audit.ts";
import { plans, teams } from "./schema.ts";

export type PlanRow = typeof plans.$inferSelect;
type OnPlan = Pick<typeof teams.$inferSelect, "plan" | "limitOverrides">;

const NAMES: Record<PlanName, string> = { free: "Free", pro: "Pro", unlimited: "Unlimited" };
/** As the pro plan has it. */
const STORAGE_FOR_A_SUBSCRIBER = 20_000;

/** A built-in plan has a row only once the operator has changed it. */
function builtIn(label: PlanName): PlanRow {
  return { label, name: NAMES[label], limits: PLANS[label], public: true, price: null, stripePriceId: null };
}

const sizeOf = ({ limits }: PlanRow): number => limits.monthlySends ?? Number.MAX_SAFE_INTEGER;

/** The smallest first. */
export async function readPlans(control: Control): Promise<PlanRow[]> {
  const stored = await control.db.select().from(plans).orderBy(plans.label);
  const byLabel = new Map([...PLAN_NAMES.map(builtIn), ...stored].map((plan) => [plan.label, plan]));
  return [...byLabel.values()].sort((a, b) => sizeOf(a) - sizeOf(b));
}

export async function findPlan(control: Control, label: string): Promise<PlanRow | undefined> {
  const stored = await control.db.select().from(plans).where(eq(plans.label, label)).get();
  return stored ?? (isBuiltIn(label) ? builtIn(label) : undefined);
}

export function noSuchPlan(): ShiraseError {
  return new ShiraseError("NOT_FOUND", "No such plan. Check its label.");
}

/** A deleted team can outlast its plan. */
export function limitsUnder(plan: PlanRow | undefined, team: OnPlan): PlanLimits {
  return { ...(plan?.limits ?? PLANS.free), ...team.limitOverrides };
}

export async function readLimits(control: Control, team: OnPlan): Promise<PlanLimits> {
  return limitsUnder(await findPlan(control, team.plan), team);
}

export function ensurePlanExists(label: string): Statement[] {
  if (isBuiltIn(label)) return [];
  return [ensure("planExists", sql`EXISTS (SELECT 1 FROM ${plans} WHERE ${plans.label} = ${label})`)];
}

export function toPlan({ label, name, limits, price, stripePriceId }: PlanRow, takesPayment: boolean): Plan {
  return { label, name, limits, price, purchasable: takesPayment && stripePriceId !== null };
}

export function toOperatorPlan(row: PlanRow, takesPayment: boolean): OperatorPlan {
  return { ...toPlan(row, takesPayment), public: row.public, stripePriceId: row.stripePriceId };
}

function defaultStorage(subscribers: number | null): number | null {
  if (subscribers === null) return null;
  const bytes = Math.max(PLANS.free.storageBytes ?? 0, subscribers * STORAGE_FOR_A_SUBSCRIBER);
  return Math.min(bytes, Number.MAX_SAFE_INTEGER);
}

/** Leaves the plan's teams behind their version, which is how their databases come to be told. */
export async function putPlan(control: Control, label: string, input: PlanInput): Promise<PlanRow> {
  const { db } = control;
  const { storageBytes = defaultStorage(input.limits.subscribers), ...others } = input.limits;
  const { name, price = null, stripePriceId = null } = input;
  const row = { label, name, limits: { ...others, storageBytes }, public: input.public, price, stripePriceId };
  const samePrice = and(ne(plans.label, label), sql`${plans.stripePriceId} = ${stripePriceId}`);
  const unchanged = and(eq(plans.label, label), eq(plans.limits, row.limits));
  const stored = sql`(SELECT ${plans.limits} FROM ${plans} WHERE ${plans.label} = ${label})`;
  const asBuilt = isBuiltIn(label) ? JSON.stringify(PLANS[label]) : "{}";
  const otherLimits = sql`EXISTS (SELECT 1 FROM ${rowsOf(Object.entries(row.limits))}
    WHERE value ->> 1 IS NOT coalesce(${stored}, ${asBuilt}) ->> (value ->> 0))`;
  const { failedGuard } = await transact(control, [
    ensure("priceFree", notExists(db.select().from(plans).where(samePrice))),
    ...auditTeams(control, and(eq(teams.plan, label), otherLimits), "team.limits_changed", label),
    db
      .update(teams)
      .set({ version: sql`${teams.version} + 1` })
      .where(and(eq(teams.plan, label), notExists(db.select().from(plans).where(unchanged)))),
    db.insert(plans).values(row).onConflictDoUpdate({ target: plans.label, set: row }),
    ensure("fewPlans", sql`(SELECT count(*) FROM ${plans}) <= ${MAX_PLANS}`),
  ]);
  if (failedGuard === "priceFree") throw fieldError("CONFLICT", "stripePriceId", "belongs to another plan");
  if (failedGuard) throw new ShiraseError("CONFLICT", `A service has at most ${MAX_PLANS} plans. Delete one first.`);
  return row;
}

export async function deletePlan(control: Control, label: string): Promise<void> {
  const { db } = control;
  if (isBuiltIn(label)) throw new ShiraseError("CONFLICT", `The ${label} plan stays. To hide it, set public to false.`);
  const onIt = and(eq(teams.plan, label), isNull(teams.deletedAt));
  const deletion = db.delete(plans).where(eq(plans.label, label)).returning({ label: plans.label });
  const { ok, rows } = await transact(control, [
    ensure("planUnused", notExists(db.select({ id: teams.id }).from(teams).where(onIt))),
    deletion,
  ]);
  if (!ok) throw new ShiraseError("CONFLICT", "Teams are on this plan. Move them to another, or set public to false.");
  if (rows(deletion).length === 0) throw noSuchPlan();
}
