import type { ReactNode } from "react";
import { TextField } from "../../components/fields.tsx";
import { BROWSER_ZONE } from "../../format.ts";

const HINTS = {
  sendAt: `In your own zone, ${BROWSER_ZONE}. Up to a year ahead.`,
  localTime: "Each recipient gets it when their own clock shows this.",
};

export function TimingField({ name, initial }: { name: keyof typeof HINTS; initial?: string }): ReactNode {
  return (
    <TextField label="Date and time" type="datetime-local" name={name} hint={HINTS[name]} defaultValue={initial} />
  );
}
