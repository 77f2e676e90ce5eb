import { type ReactNode, useEffect, useRef } from "react";
import { useSearchParams } from "../search-params.ts";
import { type Options, Select } from "./fields.tsx";
import { TYPING_PAUSE } from "./use-settled.ts";

/** Filters keep their value in the URL's query, under `name`. */
interface FilterProps {
  name: string;
  label: string;
}

export function SelectFilter({
  name,
  label,
  options,
  fallback = "",
}: FilterProps & { options: Options; fallback?: string }): ReactNode {
  const [search, change] = useSearchParams();
  return (
    <Select
      aria-label={label}
      options={options}
      value={search[name] ?? fallback}
      onChange={(event) => change({ [name]: event.target.value })}
    />
  );
}

export function TextFilter({ name, label }: FilterProps): ReactNode {
  const [search, change] = useSearchParams();
  const input = useRef<HTMLInputElement>(null);
  const timer = useRef<number>(undefined);
  const value = search[name] ?? "";
  useEffect(() => () => clearTimeout(timer.current), []);
  useEffect(() => {
    if (input.current && input.current !== document.activeElement) input.current.value = value;
  }, [value]);
  return (
    <input
      ref={input}
      type="search"
      aria-label={label}
      placeholder={label}
      defaultValue={value}
      onChange={({ target }) => {
        clearTimeout(timer.current);
        timer.current = setTimeout(() => change({ [name]: target.value.trim() }), TYPING_PAUSE);
      }}
    />
  );
}
