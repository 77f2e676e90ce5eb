import { describeDuration } from "./durations.ts";
import { describeFilter } from "./filter-words.ts";
import type { StepOf } from "./journey-steps.ts";
import type { JourneySummary, StepCounts } from "./journeys.ts";

type AnyStep = StepOf<{ title?: string; template?: string }>;

/** `steps.2.then.0` is "step 3, then 1". */
export function describePlace(path: string): string {
  const counted = path.replace(/\.(\d+)/g, (_, index: string) => ` ${Number(index) + 1}`);
  return counted.replace("steps", "step").replaceAll(".", ", ");
}

export function describeTrigger({ event }: JourneySummary["trigger"]): string {
  return event === undefined ? "A device's first subscription" : `The event ${event}`;
}

export function describeStep(step: AnyStep): string {
  if ("wait" in step) return `Wait ${describeDuration(step.wait)}`;
  if ("if" in step) return `If ${describeFilter(step.if)}`;
  if ("waitFor" in step) return `Wait up to ${describeDuration(step.timeout)} for the event ${step.waitFor}`;
  const { title, template } = step.send;
  return title ? `Send “${title}”` : template ? `Send the template ${template}` : "Send a push";
}

/** Only the counts that such a step can have. */
export function describeStepCounts(step: AnyStep, counts: StepCounts): string[] {
  const own = "send" in step ? (["sent", "clicked"] as const) : "if" in step ? [] : (["waiting", "exited"] as const);
  return (["entered", ...own] as const).map((name) => `${counts[name].toLocaleString("en")} ${name}`);
}
