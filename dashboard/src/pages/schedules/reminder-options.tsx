import { describeDuration } from "@shirase/contract/durations";
import type { ReminderInput, RuleFields } from "@shirase/contract/reminders";
import type { ReactNode } from "react";
import { Checkbox, SelectField } from "../../components/fields.tsx";
import type { Fields } from "../../components/form.tsx";
import { FilterBuilder, readFilter } from "../segments/filter-builder.tsx";

type Buttons = ReminderInput["payload"]["actions"];

const SNOOZES = [300, 600, 1800, 3600];

export function readReminderOptions(fields: Fields): Pick<ReminderInput, "inbox" | "unless"> {
  return { inbox: fields.checked("inbox") || undefined, unless: readFilter(fields, "unless") };
}

/** Its other buttons, and the snooze button's own title, are not in the form and are carried over. */
export function readButtons(fields: Fields, before: Buttons = []): Buttons {
  const seconds = Number(fields.text("snooze"));
  const title = before.find(({ action }) => action === "snooze")?.title ?? "Snooze";
  const others = before.filter((button) => (seconds ? button.action !== "snooze" : !button.seconds));
  const buttons = seconds ? [...others, { action: "snooze", title, seconds }] : others;
  return buttons.length > 0 ? buttons : undefined;
}

/** What a user's reminder can have, and a schedule cannot. */
export function ReminderOptions({ initial }: { initial?: RuleFields }): ReactNode {
  const stored = initial?.payload.actions?.find(({ seconds }) => seconds)?.seconds;
  const lengths = [...SNOOZES, ...(stored ? [stored] : [])].map((seconds) => [seconds, describeDuration(seconds)]);
  return (
    <>
      <SelectField
        label="Snooze button"
        name="snooze"
        options={{ 0: "None", ...Object.fromEntries(lengths) }}
        defaultValue={String(stored ?? 0)}
      />
      <Checkbox label="Also put it in the inbox" name="inbox" defaultChecked={initial?.inbox} />
      <FilterBuilder
        label="Unless"
        name="unless"
        optional
        initial={initial?.unless}
        hint="If the user matches this when it is due, that one is not sent."
      />
    </>
  );
}
