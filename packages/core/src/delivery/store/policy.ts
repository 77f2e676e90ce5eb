import { explain, type ReasonCode } from "@shirase/contract/reasons";
import type { Core } from "../../platform/core.ts";
import { type Delivery, mark } from "./deliveries.ts";

/** Why a push does not go now. A wait with no code keeps the reason that the delivery has. */
export type Verdict =
  { action: "skip" | "miss"; code: ReasonCode; detail?: string } | { action: "wait"; until: number; code?: ReasonCode };

/** A pure rule for one recipient. No verdict means go. */
export type Policy<Subject> = (subject: Subject) => Verdict | undefined;

/** A policy that needs facts from D1. It reads them once for all subjects, and nothing where it cannot apply. */
export interface LoadedPolicy<Subject, Scope> {
  load(core: Core, scope: Scope, subjects: Subject[]): Promise<Policy<Subject>>;
}

export type Policies<Subject, Scope> = (Policy<Subject> | LoadedPolicy<Subject, Scope>)[];

export const skip = (code: ReasonCode): Verdict => ({ action: "skip", code });

/** The first verdict holds, so the order of a list is the order in which reasons are given. */
export function firstVerdict<Subject>(policies: Policy<Subject>[], subject: Subject): Verdict | undefined {
  for (const policy of policies) {
    const verdict = policy(subject);
    if (verdict) return verdict;
  }
  return undefined;
}

export async function loadPolicies<Subject, Scope>(
  core: Core,
  policies: Policies<Subject, Scope>,
  scope: Scope,
  subjects: Subject[],
): Promise<Policy<Subject>[]> {
  const loaded: Policy<Subject>[] = [];
  for (const policy of policies) loaded.push("load" in policy ? await policy.load(core, scope, subjects) : policy);
  return loaded;
}

/** Leaves the delivery pending until `notBefore`. If its TTL will not last that long, it is missed now. */
export function defer(delivery: Delivery, notBefore: number, code: ReasonCode, detail: string | null = null): void {
  if (notBefore < delivery.expiresAt) Object.assign(delivery, { notBefore, code, detail });
  else mark(delivery, "missed", "expired", explain(code, detail).reason);
}

export function enforce(delivery: Delivery, verdict: Verdict): void {
  if (verdict.action !== "wait")
    mark(delivery, verdict.action === "skip" ? "skipped" : "missed", verdict.code, verdict.detail);
  else if (verdict.code) defer(delivery, verdict.until, verdict.code);
}
