import type { AttributeType } from "@shirase/contract/attributes";
import { LIMITS } from "@shirase/contract/limits";
import { type ComponentProps, type ReactNode, useId } from "react";
import { type Options, Select, Suggestions } from "../../components/fields.tsx";
import { LANGUAGES } from "../../components/language-field.tsx";
import { SERVICE_NAMES } from "../../format.ts";
import { isAttribute, isField, newRow, type Row, SUBJECTS, type Subject, testOf, verbsOf } from "./filter-draft.ts";
import type { KnownNames } from "./known-names.ts";

const TYPES: Record<AttributeType, string> = { string: "text", number: "number", boolean: "yes or no", time: "time" };
const UNITS = { day: "days", hour: "hours", minute: "minutes", second: "seconds" };
const EXAMPLES: Partial<Record<Subject, string>> = { country: "DE", locale: "de", timezone: "Europe/Berlin" };

/** Intl has no list of its countries, so each pair of letters is tried. An old code stands for another. */
function listCountries(): Options {
  const names = new Intl.DisplayNames("en", { type: "region", fallback: "none" });
  const letters = [..."ABCDEFGHIJKLMNOPQRSTUVWXYZ"];
  const codes = letters.flatMap((first) => letters.map((second) => first + second));
  const current = codes.filter((code) => names.of(code) && new Intl.Locale(`und-${code}`).region === code);
  return Object.fromEntries(current.map((code) => [code, names.of(code) ?? code]));
}

const VALUES: Partial<Record<Subject, Options>> = {
  country: listCountries(),
  locale: LANGUAGES,
  timezone: Object.fromEntries(Intl.supportedValuesOf("timeZone").map((zone) => [zone, ""])),
};

interface RowProps {
  row: Row;
  known: KnownNames;
  onChange: (row: Row) => void;
}

function Suggesting({
  options = {},
  after,
  ...input
}: { options?: Options; after?: string } & ComponentProps<"input">): ReactNode {
  const id = useId();
  return (
    <>
      <input autoComplete="off" list={id} {...input} />
      <Suggestions id={id} options={options} after={after} />
    </>
  );
}

/** The props that tie a control to one member of the row. */
function bound(
  { row, onChange }: RowProps,
  member: "verb" | "value" | "amount" | "unit" | "atLeast",
  label: string,
): { "aria-label": string; value: string; onChange: (event: { target: { value: string } }) => void } {
  return {
    "aria-label": label,
    value: row[member],
    onChange: ({ target }) => onChange({ ...row, [member]: target.value, untouched: undefined }),
  };
}

function EventFields(props: RowProps): ReactNode {
  const { row, onChange } = props;
  return (
    <>
      <span className="phrase">
        at least <input type="number" min={1} {...bound(props, "atLeast", "How many times")} />
        {row.atLeast === "1" ? "time" : "times"}
      </span>
      <span className="phrase">
        <Select
          aria-label="When"
          options={{ recently: "in the last", ever: `ever (${LIMITS.eventRetention / 86_400} days are kept)` }}
          value={row.unit ? "recently" : "ever"}
          onChange={({ target }) =>
            onChange({ ...row, unit: target.value === "ever" ? "" : "day", untouched: undefined })
          }
        />
        {row.unit && <Period {...props} />}
      </span>
    </>
  );
}

function Period(props: RowProps): ReactNode {
  return (
    <span className="phrase">
      <input type="number" min={1} step="any" {...bound(props, "amount", "How long")} />
      <Select options={UNITS} {...bound(props, "unit", "Unit")} />
    </span>
  );
}

function ValueField(props: RowProps): ReactNode {
  const { subject, type, value } = props.row;
  const [test, control] = [testOf(props.row), bound(props, "value", "Value")];
  if (subject === "event") return <EventFields {...props} />;
  if (test === "is" || test === "exists") return null;
  if (test === "within") return <Period {...props} />;
  if (test === "in") {
    const earlier = /^.*,\s*/.exec(value)?.[0];
    return <Suggesting options={VALUES[subject]} after={earlier} placeholder="Separated by commas" {...control} />;
  }
  if (subject === "service" && test !== "contains") return <Select options={SERVICE_NAMES} {...control} />;
  if (type === "boolean") return <Select options={{ true: "yes", false: "no" }} {...control} />;
  if (type === "time") return <input type="datetime-local" {...control} />;
  if (type === "number") return <input type="number" step="any" {...control} />;
  const example = EXAMPLES[subject];
  return <Suggesting options={VALUES[subject]} placeholder={example ? `Such as ${example}` : "Value"} {...control} />;
}

export function ConditionFields(props: RowProps): ReactNode {
  const { row, known, onChange } = props;
  const { subject, name, type } = row;
  const names = known[subject] ?? [];
  const retyped = (to: AttributeType): Row => (to === type ? { ...row, untouched: undefined } : newRow(subject, to));
  // Values of different types never match, so a known attribute brings its own.
  const rename = (to: string): void =>
    onChange({ ...retyped(names.find((each) => each.name === to.trim())?.type ?? type), name: to });
  return (
    <>
      <Select
        aria-label="Subject"
        options={SUBJECTS}
        value={subject}
        onChange={({ target }) => onChange(newRow(target.value as Subject))}
      />
      {(isAttribute(row) || !isField(row)) && (
        <Suggesting
          aria-label={`${SUBJECTS[subject]} name`}
          placeholder="Name"
          options={Object.fromEntries(names.map((each) => [each.name, each.type ? TYPES[each.type] : ""]))}
          value={name}
          onChange={({ target }) => rename(target.value)}
        />
      )}
      {isAttribute(row) && (
        <Select
          aria-label="Type"
          options={TYPES}
          value={type}
          onChange={({ target }) => onChange({ ...retyped(target.value as AttributeType), name })}
        />
      )}
      <Select options={verbsOf(row)} {...bound(props, "verb", "Test")} />
      <ValueField {...props} />
    </>
  );
}
