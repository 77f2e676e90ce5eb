import type { AttributeChange, Attributes } from "@shirase/contract/attributes";
import { fieldError } from "@shirase/contract/errors";
import { LIMITS } from "@shirase/contract/limits";

/** Null once none is left. A name keeps its place, so a change to the same values gives the same JSON. */
export function changeAttributes(old: Attributes | null | undefined, change: AttributeChange = {}): Attributes | null {
  const entries = Object.entries({ ...old, ...change }).filter(([, value]) => value !== null);
  if (entries.length > LIMITS.attributes) {
    const problem = `would come to ${entries.length}, and the limit is ${LIMITS.attributes}. Remove some, with null`;
    throw fieldError("INVALID_INPUT", "attributes", problem);
  }
  return entries.length > 0 ? (Object.fromEntries(entries) as Attributes) : null;
}

export interface TagChange {
  tags?: string[];
  addTags?: string[];
  removeTags?: string[];
}

export function changeTags(old: string[] = [], { tags = old, addTags = [], removeTags = [] }: TagChange): string[] {
  const both = addTags.find((tag) => removeTags.includes(tag));
  if (both !== undefined) throw fieldError("INVALID_INPUT", "removeTags", `has "${both}", which addTags has too`);
  const changed = [...new Set([...tags, ...addTags])].filter((tag) => !removeTags.includes(tag));
  if (changed.length <= LIMITS.labels) return changed;
  const problem = `would make ${changed.length} tags, and the limit is ${LIMITS.labels}. Remove some`;
  throw fieldError("INVALID_INPUT", "addTags", problem);
}
