import { type RegisteredRouter, useNavigate, useSearch } from "@tanstack/react-router";
import { type ReactNode, useEffect, useRef } from "react";
import { type Options, Select } from "./fields.tsx";
import { TYPING_PAUSE } from "./use-settled.ts";

/** Filters keep their value in the URL's query, under `name`. */
interface FilterProps {
  name: keyof ReturnType<typeof useSearch<RegisteredRouter, undefined, false>>;
  label: string;
}

function useFilter(name: FilterProps["name"]): [string | undefined, (value: string) => void] {
  const navigate = useNavigate();
  const change = (value: string): void =>
    void navigate({
      to: ".",
      search: (now) => ({ ...now, [name]: value || undefined }),
      replace: true,
      resetScroll: false,
    });
  return [useSearch({ strict: false })[name], change];
}

export function SelectFilter({
  name,
  label,
  options,
  fallback = "",
}: FilterProps & { options: Options; fallback?: string }): ReactNode {
  const [value = fallback, change] = useFilter(name);
  return <Select aria-label={label} options={options} value={value} onChange={(event) => change(event.target.value)} />;
}

export function DateFilter({ name, label }: FilterProps): ReactNode {
  return (
    // biome-ignore lint/a11y/noLabelWithoutControl: the filter is its input
    <label className="row">
      {label} <TextFilter name={name} label={label} type="date" />
    </label>
  );
}

export function TextFilter({ name, label, type = "search" }: FilterProps & { type?: "search" | "date" }): ReactNode {
  const [value = "", change] = useFilter(name);
  const input = useRef<HTMLInputElement>(null);
  const timer = useRef<number>(undefined);
  useEffect(() => () => clearTimeout(timer.current), []);
  useEffect(() => {
    if (input.current && input.current !== document.activeElement) input.current.value = value;
  }, [value]);
  return (
    <input
      ref={input}
      type={type}
      aria-label={label}
      placeholder={label}
      defaultValue={value}
      onChange={({ target }) => {
        clearTimeout(timer.current);
        timer.current = setTimeout(() => change(target.value.trim()), TYPING_PAUSE);
      }}
    />
  );
}
