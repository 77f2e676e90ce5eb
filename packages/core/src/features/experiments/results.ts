import type { ExperimentResults, VariantResult } from "@shirase/contract/experiment-results";
import { intervalOf, pickWinner, rateOf } from "@shirase/contract/statistics";
import type { App } from "../../apps/app.ts";
import type { Message } from "../../content/message.ts";
import type { ShownExperiment } from "../../delivery/log/notifications.ts";
import type { Core } from "../../platform/core.ts";
import { iso } from "../../platform/time.ts";
import { measureLift } from "./lift.ts";
import { awaitsDecision } from "./source.ts";
import { type MeasuredVariant, readVariants } from "./variant-results.ts";

function toResult({ measure, ...variant }: MeasuredVariant): VariantResult {
  if (measure.trials === 0) return { ...variant, rate: null, interval: null };
  return { ...variant, rate: rateOf(measure), interval: intervalOf(measure) };
}

/** A test's winner is the one that was sent on. With no test, it is how things stand now. */
async function compare(core: Core, id: string, message: Message): Promise<ExperimentResults> {
  const variants = await readVariants(core, id, message);
  const measures = variants.map(({ measure }) => measure);
  const standing = measures.some(({ trials }) => trials > 0) ? pickWinner(measures) : undefined;
  const winner = message.experiment?.test ? message.experiment.winner : standing;
  return {
    variants: variants.map(toResult),
    winner: winner ? { name: (variants[winner.index] as MeasuredVariant).name, significant: winner.significant } : null,
  };
}

export async function experimentResults(core: Core, app: App, row: ShownExperiment): Promise<ExperimentResults> {
  const { id, message, dueAt, canceledAt } = row;
  const { variants, holdout } = message.experiment ?? {};
  return {
    ...(variants && (await compare(core, id, message))),
    ...(awaitsDecision(row) && dueAt !== null && canceledAt === null && { decideAt: iso(dueAt) }),
    ...(holdout ? { lift: await measureLift(core, app, id, message) } : {}),
  };
}
