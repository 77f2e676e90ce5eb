import { describeDuration } from "@shirase/contract/durations";
import { LIMITS } from "@shirase/contract/limits";
import type { WholeSend } from "@shirase/contract/notify";
import { type ReactNode, useState } from "react";
import { Checkbox, Choices, SelectField, TextField } from "../../components/fields.tsx";
import { FoldedCard } from "../../components/fold.tsx";
import { LanguageField } from "../../components/language-field.tsx";
import { toLocalInput } from "../../format.ts";
import { audienceOf, type Unfinished } from "./draft.ts";
import { ExperimentFields } from "./experiment-fields.tsx";
import { RestraintFields } from "./restraint-fields.tsx";
import { TimingField } from "./timing-field.tsx";
import { CategoryField } from "./wording-fields.tsx";

const TIMINGS = { now: "Now", sendAt: "At a set time", localTime: "At each recipient's local time" };
const TTLS = { 900: "15 minutes", 3600: "1 hour", 86400: "1 day", 604800: "1 week", [LIMITS.ttl]: "4 weeks" };
const URGENCIES = { "": "Automatic", high: "High", normal: "Normal", low: "Low", "very-low": "Very low" };

export function DeliveryFields({ draft, initial }: { draft: WholeSend; initial: Unfinished }): ReactNode {
  const {
    sendAt,
    localTime,
    category,
    onlyLocales,
    urgency,
    collapseKey,
    bypassQuietHours,
    ttl = LIMITS.defaultTtl,
  } = initial;
  const initialWhen = localTime !== undefined ? "localTime" : sendAt !== undefined ? "sendAt" : "now";
  const [when, setWhen] = useState(initialWhen);
  const time = localTime ?? (sendAt && Date.parse(sendAt) ? toLocalInput(sendAt) : undefined);
  return (
    <FoldedCard
      title="Delivery"
      description="A later time, inbox, variants, limits"
      needed={initialWhen !== "now" || Boolean(initial.inbox)}
    >
      <Choices label="When" name="when" options={TIMINGS} chosen={[initialWhen]} onChoose={setWhen} />
      {(when === "sendAt" || when === "localTime") && <TimingField name={when} initial={time} />}
      <Checkbox
        label="Keep it in the inbox"
        name="inbox"
        defaultChecked={initial.inbox}
        hint="Users get an entry even if they have no device."
      />
      {draft.inbox && (
        <Checkbox
          label="No push"
          name="noPush"
          defaultChecked={initial.push === false}
          hint="Only the entry is stored. An open page shows it at once."
        />
      )}
      {draft.inbox && draft.push !== false && (
        <Checkbox
          label="Private"
          name="private"
          defaultChecked={initial.private}
          hint="The push says only that something arrived. The inbox holds the text."
        />
      )}
      <RestraintFields initial={initial} />
      <ExperimentFields draft={draft} initial={initial} audience={audienceOf(draft)} />
      <details
        open={
          Boolean(category || onlyLocales || urgency || collapseKey || bypassQuietHours) || ttl !== LIMITS.defaultTtl
        }
      >
        <summary>More options</summary>
        <div className="stack">
          <div className="pair">
            <CategoryField initial={category} />
            <LanguageField
              commas
              label="Only these languages"
              name="onlyLocales"
              optional
              hint="Such as en, ja."
              defaultValue={onlyLocales?.join(", ")}
            />
            <SelectField
              label="Keep trying for"
              name="ttl"
              options={{ [ttl]: describeDuration(ttl), ...TTLS }}
              defaultValue={ttl}
              hint="While a device is offline."
            />
            <SelectField
              label="Urgency"
              name="urgency"
              options={URGENCIES}
              defaultValue={urgency}
              hint="Automatic is high for named users, else normal."
            />
          </div>
          <TextField
            label="Collapse key"
            name="collapseKey"
            optional
            defaultValue={collapseKey}
            hint="Replaces a waiting push that has the same key."
          />
          <Checkbox label="Send during quiet hours too" name="bypassQuietHours" defaultChecked={bypassQuietHours} />
        </div>
      </details>
    </FoldedCard>
  );
}
