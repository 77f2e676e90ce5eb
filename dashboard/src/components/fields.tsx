import { type ComponentProps, type ReactNode, useId, useState } from "react";
import { capitalize } from "../format.ts";
import { useIssue } from "./form.tsx";
import { useServerValue } from "./form-values.ts";

interface Labelled {
  label: string;
  name?: string;
  hint?: ReactNode;
  optional?: boolean;
}

interface Control {
  id: string;
  name?: string;
  "aria-invalid": boolean;
  "aria-describedby": string;
}

function Remarks({ id, name, hint }: { id: string; name?: string; hint?: ReactNode }): ReactNode {
  const issue = useIssue(name);
  const item = issue?.path.match(/\.(\d+)$/)?.[1];
  const subject = item ? `item ${Number(item) + 1} ` : issue?.message.startsWith("is ") ? "this " : "";
  return (
    <div id={id} className="remarks">
      {issue && (
        <p className="fault" role="alert">
          {capitalize(subject + issue.message)}
        </p>
      )}
      {hint && <p>{hint}</p>}
    </div>
  );
}

function Field({ field, children }: { field: Labelled; children: (control: Control) => ReactNode }): ReactNode {
  const { label, name, hint, optional } = field;
  const id = useId();
  const invalid = useIssue(name) !== undefined;
  return (
    <div className="field">
      <div>
        <label htmlFor={id}>{label}</label> {optional && <small>optional</small>}
      </div>
      {children({ id, name, "aria-invalid": invalid, "aria-describedby": `${id}-remarks` })}
      <Remarks id={`${id}-remarks`} name={name} hint={hint} />
    </div>
  );
}

export function TextField({ label, name, hint, optional, ...input }: Labelled & ComponentProps<"input">): ReactNode {
  useServerValue(
    name,
    input.value === undefined && input.type !== "file" ? [String(input.defaultValue ?? "")] : undefined,
  );
  return (
    <Field field={{ label, name, hint, optional }}>
      {(control) => <input autoComplete="off" {...control} {...input} />}
    </Field>
  );
}

export function TextArea({ label, name, hint, optional, ...area }: Labelled & ComponentProps<"textarea">): ReactNode {
  useServerValue(name, area.value === undefined ? [String(area.defaultValue ?? "")] : undefined);
  return (
    <Field field={{ label, name, hint, optional }}>{(control) => <textarea rows={3} {...control} {...area} />}</Field>
  );
}

/** Labels by value. */
export type Options = Record<string, string>;

export function Select({ options, ...select }: { options: Options } & ComponentProps<"select">): ReactNode {
  return (
    <select {...select}>
      {Object.entries(options).map(([value, text]) => (
        <option key={value} value={value}>
          {text}
        </option>
      ))}
    </select>
  );
}

export function SelectField({ label, name, hint, ...select }: Labelled & ComponentProps<typeof Select>): ReactNode {
  const initial = select.defaultValue ?? Object.keys(select.options)[0];
  useServerValue(name, select.value === undefined ? [String(initial ?? "")] : undefined);
  return <Field field={{ label, name, hint }}>{(control) => <Select {...control} {...select} />}</Field>;
}

interface SuggestProps extends Labelled, ComponentProps<"input"> {
  suggestions: Options;
  /** It holds several items, separated by commas, and the last is completed. */
  commas?: boolean;
}

export function Suggestions({ id, options, after = "" }: { id: string; options: Options; after?: string }): ReactNode {
  return (
    <datalist id={id}>
      {Object.entries(options).map(([value, label]) => (
        <option key={value} value={after + value} label={label || undefined} />
      ))}
    </datalist>
  );
}

export function SuggestField({ suggestions, commas, ...field }: SuggestProps): ReactNode {
  const id = useId();
  const [earlier, setEarlier] = useState("");
  return (
    <>
      <TextField
        list={id}
        onInput={({ currentTarget }) => commas && setEarlier(/^.*,\s*/.exec(currentTarget.value)?.[0] ?? "")}
        {...field}
      />
      <Suggestions id={id} options={suggestions} after={earlier} />
    </>
  );
}

export function ZoneField(props: Labelled & ComponentProps<"input">): ReactNode {
  const zones = Intl.supportedValuesOf("timeZone").map((zone) => [zone, ""]);
  return <SuggestField suggestions={Object.fromEntries(zones)} {...props} />;
}

export function Checkbox({ label, name, hint, ...input }: Labelled & ComponentProps<"input">): ReactNode {
  const id = useId();
  useServerValue(name, input.checked === undefined ? (input.defaultChecked ? ["on"] : []) : undefined);
  return (
    <div className="checkbox">
      <input type="checkbox" id={id} name={name} aria-describedby={`${id}-remarks`} {...input} />
      <label htmlFor={id}>{label}</label>
      <Remarks id={`${id}-remarks`} name={name} hint={hint} />
    </div>
  );
}

interface ChoicesProps extends Labelled {
  name: string;
  options: Options;
  type?: "radio" | "checkbox";
  chosen: readonly string[];
  onChoose?: (value: string) => void;
}

/** A few short options side by side. `chosen` is what the server holds, or how they start. */
export function Choices({ label, name, hint, options, type = "radio", chosen, onChoose }: ChoicesProps): ReactNode {
  useServerValue(
    name,
    Object.keys(options).filter((value) => chosen.includes(value)),
  );
  const id = useId();
  return (
    <fieldset className="field" aria-describedby={id}>
      <legend>{label}</legend>
      <div className="choices">
        {Object.entries(options).map(([value, text]) => (
          <label key={value}>
            <input
              type={type}
              name={name}
              value={value}
              defaultChecked={chosen.includes(value)}
              onChange={() => onChoose?.(value)}
            />
            {text}
          </label>
        ))}
      </div>
      <Remarks id={id} name={name} hint={hint} />
    </fieldset>
  );
}
