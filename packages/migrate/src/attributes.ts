import { AttributeName, type Attributes, AttributeValue, Country } from "@shirase/contract/attributes";
import { LIMITS } from "@shirase/contract/limits";
import { numberIfNumeric } from "@shirase/contract/numeric-text";
import { readText, structureOf, type Warn } from "./cells.ts";
import { millisecondsOf } from "./dates.ts";
import { isObject } from "./json-shapes.ts";

/** With a comma, a currency, an exponent or wide digits. Which number it means would be a guess. */
const LOCAL_NUMBER = /^(?=.*\p{Nd})(?=.*[\p{Sc},E０-９])[\p{Sc}\p{Nd}\s.,．+E-]+$/u;
const DATE = /^\w+[-/. ]+\w+[-/., ]+\d+/;

function tagValue(cell: unknown): AttributeValue | undefined {
  if (typeof cell === "boolean" || typeof cell === "number") return cell;
  const text = readText(cell);
  return text && numberIfNumeric(text);
}

function columnValue(cell: unknown, name: string, warn: Warn): AttributeValue | undefined {
  const value = tagValue(cell);
  if (typeof value !== "string") return value;
  if (/^(true|false)$/i.test(value)) return value.toLowerCase() === "true";
  if (LOCAL_NUMBER.test(value)) warn(`${name} kept as text: write a number as in 1234.5`);
  if (!DATE.test(value)) return value;
  const time = millisecondsOf(value);
  if (!Number.isNaN(time)) return new Date(time).toISOString();
  if (/^\d+[-/.]\d+[-/.]\d+/.test(value)) warn(`${name} kept as text: write a date with its year first`);
  return value;
}

/** The mapped columns, and then the tags that have values. */
export function readAttributes(columns: [string, unknown][], tags: unknown, warn: Warn): Attributes | undefined {
  const keyed = structureOf(tags);
  const given = [
    ...columns.map(([name, cell]) => [name, columnValue(cell, name, warn)] as const),
    ...Object.entries(isObject(keyed) ? keyed : {})
      .filter(([name]) => !columns.some(([mapped]) => mapped === name))
      .map(([name, cell]) => [name, tagValue(cell)] as const),
  ].filter(([, value]) => value !== undefined);
  const good = given.filter(
    ([name, value]) => AttributeName.safeParse(name).success && AttributeValue.safeParse(value).success,
  );
  if (good.length < given.length)
    warn(
      `some attributes left out: a name can have ${LIMITS.nameLength} characters, and a value ${LIMITS.attributeLength}`,
    );
  if (good.length > LIMITS.attributes) warn(`attributes after the first ${LIMITS.attributes} left out`);
  return good.length > 0 ? (Object.fromEntries(good.slice(0, LIMITS.attributes)) as Attributes) : undefined;
}

export function readCountry(cell: unknown, warn: Warn): string | undefined {
  const text = readText(cell);
  return text && (Country.safeParse(text).data ?? void warn("country left out: it is no two-letter code such as DE"));
}
