import { type DurationUnit, SECONDS_IN, splitDuration } from "@shirase/contract/durations";
import type { ReactNode } from "react";
import { SelectField, TextField } from "./fields.tsx";
import type { Fields } from "./form.tsx";

const UNITS: Record<DurationUnit, string> = {
  second: "seconds",
  minute: "minutes",
  hour: "hours",
  day: "days",
  week: "weeks",
};

interface DurationProps {
  label: string;
  name: string;
  /** In seconds. */
  initial: number;
  hint?: string;
}

export function DurationField({ label, name, initial, hint }: DurationProps): ReactNode {
  const { amount, unit } = splitDuration(initial);
  return (
    <div className="pair">
      <TextField label={label} name={name} type="number" min={1} defaultValue={amount} hint={hint} />
      <SelectField label="Unit" name={`${name}Unit`} options={UNITS} defaultValue={unit} />
    </div>
  );
}

/** In seconds. */
export function readDuration({ text }: Fields, name: string): number {
  return Math.round(Number(text(name)) * (SECONDS_IN[text(`${name}Unit`) as DurationUnit] ?? 1));
}
