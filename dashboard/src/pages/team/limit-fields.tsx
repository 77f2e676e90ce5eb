import type { LimitOverrides } from "@shirase/contract/billing";
import type { PlanLimits } from "@shirase/contract/plans";
import type { ReactNode } from "react";
import { TextField } from "../../components/fields.tsx";
import type { Fields, Values } from "../../components/form.tsx";

const NO_LIMIT = "unlimited";

const LIMITS: { key: keyof PlanLimits; label: string; unit: number }[] = [
  { key: "apps", label: "Apps", unit: 1 },
  { key: "subscribers", label: "Subscribers", unit: 1 },
  { key: "monthlySends", label: "Sends a month", unit: 1 },
  { key: "storageBytes", label: "Storage in MB", unit: 1e6 },
];

/** An empty field is undefined. What is no number is passed on as typed, for the API to refuse by name. */
export function readLimits({ text }: Fields, name: string): LimitOverrides {
  const entries = LIMITS.map(({ key, unit }): [string, unknown] => {
    const typed = text(`${name}.${key}`);
    if (typed === "") return [key, undefined];
    if (typed.toLowerCase() === NO_LIMIT) return [key, null];
    const digits = typed.replace(/[, ](?=\d{3}\b)/g, "");
    const isNumber = (unit === 1 ? /^\d+$/ : /^\d+(\.\d+)?$/).test(digits);
    return [key, isNumber ? Math.round(Number(digits) * unit) : typed];
  });
  return Object.fromEntries(entries);
}

/** The API takes all the limits at once, so those that the person left alone are sent as they are now. */
export function editLimits<Limits extends LimitOverrides>(current: Limits, values: Values, name: string): Limits {
  return { ...current, ...values.changes((fields) => readLimits(fields, name)) };
}

export function LimitFields({ name, limits, hint }: { name: string; limits: LimitOverrides; hint: string }): ReactNode {
  const shown = (limit: number | null | undefined, unit: number): string =>
    limit === undefined ? "" : limit === null ? NO_LIMIT : String(limit / unit);
  return (
    <>
      <div className="columns">
        {LIMITS.map(({ key, label, unit }) => (
          <TextField key={key} label={label} name={`${name}.${key}`} defaultValue={shown(limits[key], unit)} />
        ))}
      </div>
      <p className="muted">
        Each is a number, or the word {NO_LIMIT}. {hint}
      </p>
    </>
  );
}
