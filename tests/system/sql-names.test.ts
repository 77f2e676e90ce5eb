import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { SOURCES } from "../support/sources.ts";

const { entries } = JSON.parse(readFileSync("migrations/meta/_journal.json", "utf8"));
const { tables } = JSON.parse(readFileSync(`migrations/meta/${entries.at(-1).tag.slice(0, 4)}_snapshot.json`, "utf8"));
const NAMES = new Set(Object.values(tables).flatMap(({ name, columns }) => [name, ...Object.keys(columns)]));
/** `json_each` has columns of these names too. */
const OF_JSON_EACH = ["key", "value", "type"];

/** The literal text of each `sql` template, with `?` for what is put into it. */
function sqlTexts(source: string): string[] {
  return [...source.matchAll(/\bsql(?:<[^`\n]*>)?`/g)].map(({ index, 0: opening }) => {
    let [text, depth] = ["", 0];
    for (let at = index + opening.length; depth > 0 || source[at] !== "`"; at++) {
      if (depth === 0) text += source.startsWith("${", at) ? "?" : source[at];
      if (source.startsWith("${", at)) [depth, at] = [depth + 1, at + 1];
      else if (depth > 0) depth += { "{": 1, "}": -1 }[source[at]] ?? 0;
    }
    return text;
  });
}

/** Names of tables and columns that a file's SQL spells out, but for functions and what the file declares with AS. */
function spelledNames(source: string): string[] {
  const text = sqlTexts(source.replace(/\/\*\*.*?\*\//gs, ""))
    // SQLite's own table has no Drizzle columns.
    .filter((template) => !template.includes("sqlite_sequence"))
    .join("\n")
    .replace(/'[^']*'/g, "");
  const declared = [...text.matchAll(/\bAS (\w+)|(\w+) AS \(/g)].map(([, alias, cte]) => alias ?? cte);
  const words = text.match(/(?<![\w.])\w+\b(?!\()/g) ?? [];
  return [...new Set(words.filter((word) => NAMES.has(word) && ![...OF_JSON_EACH, ...declared].includes(word)))];
}

test("a name that is spelled out is found", () => {
  // biome-ignore lint/suspicious/noTemplateCurlyInString: it is source code
  expect(spelledNames("sql`SELECT dueAt, ${f({ a: sql`appId` })} AS month, count(*) FROM ${users}, batches`")).toEqual([
    "dueAt",
    "batches",
    "appId",
  ]);
});

// The condition of a partial index is left out: drizzle-kit would rebuild the index for a change of spelling.
test("raw SQL names Drizzle's tables and columns, so that a rename breaks the build", () => {
  const files = SOURCES.filter((file) => file.startsWith("packages/core/") && !file.endsWith("schema.ts"));
  const spelled = files.flatMap((file) => spelledNames(readFileSync(file, "utf8")).map((name) => `${file}: ${name}`));
  expect(spelled).toEqual([]);
});
