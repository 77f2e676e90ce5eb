import type { Filter } from "./filters.ts";

/** `Send` is the payload: as it is given, or as it is stored. */
export type StepOf<Send> =
  | { wait: number }
  | { send: Send }
  | { if: Filter; then: StepOf<Send>[]; else?: StepOf<Send>[] }
  | { waitFor: string; timeout: number; then?: StepOf<Send>[]; else?: StepOf<Send>[] };

export const BRANCHES = ["then", "else"] as const;
export type Branch = (typeof BRANCHES)[number];

/** A step, with the paths of those that can follow it. Null is the journey's end. */
export interface PlacedStep<Send> {
  /** Its place in the journey's JSON, such as `steps.2.then.0`. */
  path: string;
  step: StepOf<Send>;
  /** Of a step with no branches, both lead to the next one. */
  after: Record<Branch, string | null>;
}

export const FIRST_STEP = "steps.0";

export function branchOf<Send>(step: StepOf<Send>, branch: Branch): StepOf<Send>[] {
  return "if" in step || "waitFor" in step ? (step[branch] ?? []) : [];
}

/** Every step, in reading order. A branch that runs out goes on after the step that it belongs to. */
export function placeSteps<Send>(steps: StepOf<Send>[], list = "steps", end: string | null = null): PlacedStep<Send>[] {
  return steps.flatMap((step, index) => {
    const path = `${list}.${index}`;
    const next = index + 1 < steps.length ? `${list}.${index + 1}` : end;
    const into = (branch: Branch) => [branch, branchOf(step, branch).length > 0 ? `${path}.${branch}.0` : next];
    return [
      { path, step, after: Object.fromEntries(BRANCHES.map(into)) as PlacedStep<Send>["after"] },
      ...BRANCHES.flatMap((branch) => placeSteps(branchOf(step, branch), `${path}.${branch}`, next)),
    ];
  });
}
