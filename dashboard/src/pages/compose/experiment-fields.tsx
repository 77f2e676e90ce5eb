import { describeDuration } from "@shirase/contract/durations";
import type { Experiment } from "@shirase/contract/experiments";
import type { AudienceInput, WholeSend } from "@shirase/contract/notify";
import type { ReactNode } from "react";
import { fieldFault } from "../../api/client.ts";
import { DurationField, readDuration } from "../../components/duration-field.tsx";
import { Checkbox, SelectField, SuggestField, TextField } from "../../components/fields.tsx";
import type { Fields } from "../../components/form.tsx";
import { useKnownNames } from "../segments/known-names.ts";
import { useAudienceCount } from "../segments/live-count.tsx";
import { ExperimentNotices } from "./experiment-notices.tsx";
import { readVariants, VariantFields } from "./variant-fields.tsx";

type Measured = Experiment & Pick<WholeSend, "goal" | "campaign">;

const SPREADS = [300, 900, 1800, 3600, 7200, 14_400, 28_800, 86_400];

/** Without the stray digits of 0.07 × 100. */
const toPercent = (share: number): number => Number((share * 100).toPrecision(10));

function GoalField({ initial }: { initial?: string }): ReactNode {
  const events = useKnownNames().event ?? [];
  return (
    <SuggestField
      label="Goal"
      name="goal"
      optional
      defaultValue={initial}
      suggestions={Object.fromEntries(events.map(({ name }) => [name, ""]))}
      hint="The event that counts as a conversion."
    />
  );
}

function CountedNotices({ draft, audience }: { draft: WholeSend; audience: AudienceInput }): ReactNode {
  return <ExperimentNotices draft={draft} devices={useAudienceCount(audience, true).count?.devices} />;
}

interface ExperimentProps {
  draft: WholeSend;
  initial: Measured;
  audience: AudienceInput;
}

export function ExperimentFields({ draft, initial, audience }: ExperimentProps): ReactNode {
  const { variants, test, holdout, spreadOver, goal, campaign } = initial;
  const spreads = [...SPREADS, spreadOver || 3600].map((seconds) => [seconds, describeDuration(seconds)]);
  return (
    <details open={Boolean(variants || holdout || spreadOver || goal || campaign)}>
      <summary>Variants, holdout and pace</summary>
      <div className="stack">
        <div className="pair">
          <TextField
            label="Campaign"
            name="campaign"
            optional
            defaultValue={campaign}
            hint="For reports and UTM tags."
          />
          <GoalField initial={goal} />
          <TextField
            label="Percent to hold out"
            name="holdout"
            type="number"
            step="any"
            optional
            defaultValue={holdout ? toPercent(holdout) : undefined}
            hint="They get nothing, which shows what the push added."
          />
          <SelectField
            label="Spread over"
            name="spreadOver"
            options={{ 0: "No time: all at once", ...Object.fromEntries(spreads) }}
            defaultValue={spreadOver ?? 0}
            hint="So that the clicks do not all reach your site together."
          />
        </div>
        <Checkbox
          label="Compare variants"
          name="compare"
          defaultChecked={Boolean(variants)}
          hint="People are split evenly between them. The winner is by the goal, or else by clicks."
        />
        {draft.variants && (
          <>
            <VariantFields initial={variants} languages={Object.keys(draft.locales ?? {})} />
            <Checkbox
              label="Try them on a share, then send the winner"
              name="tested"
              defaultChecked={Boolean(test)}
              hint="With no clear winner, the rest get the first."
            />
            {draft.test && (
              <>
                <TextField
                  label="Percent to try them on"
                  name="test.share"
                  type="number"
                  step="any"
                  defaultValue={toPercent(test?.share ?? 0.2)}
                />
                <DurationField label="Decide after" name="test.decideAfter" initial={test?.decideAfter ?? 14_400} />
              </>
            )}
            <CountedNotices draft={draft} audience={audience} />
          </>
        )}
      </div>
    </details>
  );
}

export function readExperiment(values: Fields, locales: WholeSend["locales"]): Measured {
  const { text, optional, checked } = values;
  const test = { share: Number(text("test.share")) / 100, decideAfter: readDuration(values, "test.decideAfter") };
  return {
    campaign: optional("campaign"),
    goal: optional("goal"),
    holdout: Number(text("holdout")) / 100 || undefined,
    spreadOver: Number(text("spreadOver")) || undefined,
    // The box is checked a moment before its fields are there.
    variants: checked("compare") ? (readVariants(values, locales) ?? []) : undefined,
    test: checked("compare") && checked("tested") ? test : undefined,
  };
}

/** Caught before anyone is asked to confirm, and in the form's percent where the API would speak of shares. */
export function checkExperiment({ holdout = 0, test, variants = [] }: Experiment): void {
  if (holdout < 0 || holdout >= 1) throw fieldFault("holdout", "must be at least 0 and under 100");
  if (test && (test.share <= 0 || test.share > 1)) throw fieldFault("test.share", "must be over 0 and at most 100");
  for (const [index, { name }] of variants.entries()) {
    if (name === "") throw fieldFault(`variants.${index}.name`, "is required");
    if (variants.findIndex((other) => other.name === name) < index)
      throw fieldFault(`variants.${index}.name`, "is also the name of another variant");
  }
}

/** For a list of facts. */
export function describeExperiment({
  variants,
  test,
  holdout,
  spreadOver,
  goal,
  campaign,
}: Measured): Record<string, ReactNode> {
  return {
    Campaign: campaign,
    Goal: goal,
    Variants: variants?.map(({ name, title }) => (title ? `${name}: ${title}` : name)).join(" · "),
    Test:
      test && `${toPercent(test.share)}% first, and the winner to the rest after ${describeDuration(test.decideAfter)}`,
    Holdout: holdout ? `${toPercent(holdout)}% get nothing` : null,
    "Spread over": spreadOver ? describeDuration(spreadOver) : null,
  };
}
