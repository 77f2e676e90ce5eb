import type { Notify } from "@shirase/sdk";
import type { Command } from "commander";
import { json, once } from "../flags.ts";

export type WordingFlags = Pick<Notify, "title" | "body" | "template" | "vars">;

export function withWording(command: Command): Command {
  return command
    .option("--title <text>", "required, unless a template has it", once)
    .option("--body <text>", "required, unless a template has it", once)
    .option("--template <label>", "a stored template; the other flags win over its fields", once)
    .option("--vars <json>", "values for the text, which is Liquid once this is given", json);
}

export function wordingOf({
  title,
  body,
  template,
  vars,
  variant,
}: WordingFlags & { variant?: unknown }): WordingFlags {
  const missing = title === undefined ? "title" : body === undefined ? "body" : undefined;
  // Whether the variants have what is missing is for the API to say.
  if (missing && template === undefined && !variant)
    throw new Error(`required option '--${missing} <text>' not specified`);
  return { title, body, template, vars };
}
