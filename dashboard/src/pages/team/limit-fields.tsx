import type { LimitOverrides } from "@shirase/contract/billing";
import type { PlanLimits } from "@shirase/contract/plans";
import type { ReactNode } from "react";
import { TextField } from "../../components/fields.tsx";
import type { Fields } from "../../components/form.tsx";

const NO_LIMIT = "unlimited";

const LIMITS: { key: keyof PlanLimits; label: string; unit: number }[] = [
  { key: "apps", label: "Apps", unit: 1 },
  { key: "subscribers", label: "Subscribers", unit: 1 },
  { key: "monthlySends", label: "Sends a month", unit: 1 },
  { key: "storageBytes", label: "Storage in MB", unit: 1e6 },
];

/** An empty field is left out. What is no number is passed on as typed, for the API to refuse by name. */
export function readLimits({ text }: Fields, name: string): LimitOverrides {
  const entries = LIMITS.flatMap(({ key, unit }): [string, unknown][] => {
    const typed = text(`${name}.${key}`);
    if (typed === "") return [];
    if (typed.toLowerCase() === NO_LIMIT) return [[key, null]];
    const digits = typed.replace(/[, ](?=\d{3}\b)/g, "");
    const isNumber = (unit === 1 ? /^\d+$/ : /^\d+(\.\d+)?$/).test(digits);
    return [[key, isNumber ? Math.round(Number(digits) * unit) : typed]];
  });
  return Object.fromEntries(entries);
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
