import type { UserInput } from "@shirase/sdk";
import { type Command, InvalidArgumentError } from "commander";
import { repeatable, text } from "./flags.ts";

type Change = Pick<UserInput, "attributes" | "addTags" | "removeTags">;
type Attributes = NonNullable<Change["attributes"]>;

export interface AttributeFlags {
  json?: boolean;
  set?: Attributes;
  unset?: string[];
  addTag?: string[];
  removeTag?: string[];
}

/** What reads back the same as a number or a boolean is one, so 007 stays text. Quotes make anything text. */
function typed(value: string): Attributes[string] {
  if (value === "true" || value === "false") return value === "true";
  if (Number.isFinite(Number(value)) && String(Number(value)) === value.replace(/(\.\d*?)0+$/, "$1").replace(/\.$/, ""))
    return Number(value);
  return value.replace(/^"(.*)"$/s, "$1");
}

function pair(given: string, earlier: Attributes = {}): Attributes {
  const [, name, value] = /^([^=]+)=(.+)$/s.exec(text(given)) ?? [];
  if (!name || !value) throw new InvalidArgumentError("Give NAME=VALUE, such as plan=pro. To remove one, use --unset.");
  return { ...earlier, [name]: typed(value) };
}

export function withAttributeFlags(made: Command): Command {
  return made
    .option("--set <name=value>", `an attribute; 12 is a number, and '"12"' is text; repeatable`, pair)
    .option("--unset <name>", "an attribute to remove; repeatable", repeatable)
    .option("--add-tag <name>", "repeatable", repeatable)
    .option("--remove-tag <name>", "repeatable", repeatable);
}

export function changeOf({ set, unset, addTag: addTags, removeTag: removeTags }: AttributeFlags): Change {
  if (!(set || unset || addTags || removeTags))
    throw new Error("Say what to change, with --set, --unset, --add-tag or --remove-tag.");
  return {
    attributes: { ...Object.fromEntries(unset?.map((name) => [name, null]) ?? []), ...set },
    addTags,
    removeTags,
  };
}

export function describeProfile({ tags, attributes = {} }: { tags: string[]; attributes?: Attributes }): string[] {
  return [`Tags: ${tags.join(", ") || "none"}`, `Attributes: ${JSON.stringify(attributes)}`];
}
