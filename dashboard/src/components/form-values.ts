import type { Issue } from "@shirase/contract/errors";
import { createContext, type RefObject, use, useEffect, useRef } from "react";
import { splitList } from "../format.ts";

export interface Fields {
  /** Trimmed. Empty when there is no such field. */
  text(name: string): string;
  /** Trimmed, and undefined when empty, so that JSON leaves it out. */
  optional(name: string): string | undefined;
  /** Items separated by commas or lines. If it still shows `before`, an item with a comma in it stays whole. */
  list(name: string, before?: string[]): string[];
  checked(name: string): boolean;
  /** The values of the checked boxes of this name. */
  all(name: string): string[];
  data: FormData;
}

export interface Values extends Fields {
  /** The fields as they would be if the person had touched nothing. */
  untouched: Fields;
  /** Those members of what `read` gives that the person's edits have changed. */
  changes<Body extends object>(read: (fields: Fields) => Body): Partial<Body>;
}

type Control = HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement;

function fieldsOf(data: FormData): Fields {
  const text = (name: string): string => String(data.get(name) ?? "").trim();
  return {
    text,
    optional: (name) => text(name) || undefined,
    list: (name, before) => (before?.join(", ") === text(name) ? before : splitList(text(name))),
    checked: (name) => data.has(name),
    all: (name) => data.getAll(name).map(String),
    data,
  };
}

function isSame(a: unknown, b: unknown): boolean {
  return JSON.stringify(a) === JSON.stringify(b);
}

export function valuesOf(data: FormData, baseline: FormData): Values {
  const [fields, untouched] = [fieldsOf(data), fieldsOf(baseline)];
  return {
    ...fields,
    untouched,
    changes<Body extends object>(read: (fields: Fields) => Body) {
      const before = new Map(Object.entries(read(untouched)));
      const changed = Object.entries(read(fields)).filter(([name, value]) => !isSame(value, before.get(name)));
      return Object.fromEntries(changed) as Partial<Body>;
    },
  };
}

export function editedNames({ data, untouched }: Values): string[] {
  const names = new Set([...data.keys(), ...untouched.data.keys()]);
  return [...names].filter((name) => !isSame(data.getAll(name), untouched.data.getAll(name)));
}

export function setAll(data: FormData, name: string, values: FormDataEntryValue[]): void {
  data.delete(name);
  for (const value of values) data.append(name, value);
}

const HALF_TYPED: Record<string, string> = {
  "datetime-local": "fill in the whole date and time, with AM or PM if it is shown",
  time: "fill in the whole time, with AM or PM if it is shown",
  date: "fill in the whole date",
  number: "must be a number",
};

/** What is half typed, which a browser reports as empty, and what a field has itself refused. */
export function inputIssues(form: HTMLFormElement): Issue[] {
  return [...form.querySelectorAll("input")].flatMap(({ name: path, type, validity, validationMessage }) => {
    if (validity.badInput) return { path, message: HALF_TYPED[type] ?? "is not complete" };
    return validity.customError ? { path, message: validationMessage } : [];
  });
}

export interface FormState {
  form: RefObject<HTMLFormElement | null>;
  /** What the server holds, as far as the form knows. A field that differs from it was changed by the person. */
  baseline: FormData;
}

export const FormStateContext = createContext<FormState | null>(null);

function isBox(control: Control): control is HTMLInputElement {
  return control.type === "checkbox" || control.type === "radio";
}

function shownIn(controls: Control[]): string[] {
  return controls.filter((control) => !isBox(control) || control.checked).map(({ value }) => value);
}

function show(control: Control, values: string[]): void {
  if (isBox(control)) {
    const checked = values.includes(control.value);
    // The click tells whatever depends on the box. A disabled one ignores it.
    if (checked !== control.checked && (checked || control.type === "checkbox")) control.click();
    control.checked = checked;
  } else if (control.type !== "hidden") {
    control.value = values[0] ?? "";
    control.dispatchEvent(new Event("input", { bubbles: true }));
  }
}

/** Keeps the field at the server's value until the person changes it. Undefined: it has none. */
export function useServerValue(name: string | undefined, values: readonly string[] | undefined): void {
  const state = use(FormStateContext);
  const mounted = useRef(false);
  const json = JSON.stringify(values);
  useEffect(() => {
    if (!state?.form.current || !name || !json) return;
    const { baseline } = state;
    const controls = [...state.form.current.querySelectorAll<Control>(`[name="${CSS.escape(name)}"]`)];
    const next: string[] = JSON.parse(json);
    const follows = mounted.current && isSame(shownIn(controls), baseline.getAll(name));
    if (follows) for (const control of controls) show(control, next);
    // A control may hold the server's value in another spelling or order.
    setAll(baseline, name, follows || !mounted.current ? shownIn(controls) : next);
    mounted.current = true;
  }, [state, name, json]);
}
