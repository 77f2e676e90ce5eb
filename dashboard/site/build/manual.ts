import { copyFileSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import MiniSearch from "minisearch";
import { type Entry, type Passage, SEARCH_OPTIONS } from "../manual-format.ts";
import { EXAMPLES } from "./examples.ts";
import { highlight, readDocument } from "./markdown.ts";

/** A page that is not named here comes last in `OTHERS`. */
const GROUPS: Record<string, string[]> = {
  Start: ["start", "recipes", "browser", "api", "dashboard", "migrating"],
  Send: ["delivery", "templates", "reminders", "journeys", "feeds", "inbox", "experiments", "restraint", "reports"],
  Audience: ["audience", "segments", "erasure"],
  Integrate: ["sdk", "cli", "mcp", "webhooks", "expo"],
  "Run the service": ["local", "operating", "accounts", "plans", "site", "security", "performance", "architecture"],
};
const OTHERS = "Run the service";

export function buildManual(docs: string, outDir: string): void {
  mkdirSync(join(outDir, "pages"), { recursive: true });
  const write = (name: string, content: unknown): void =>
    writeFileSync(join(outDir, `${name}.json`), JSON.stringify(content));
  const files = readdirSync(docs);
  const found = files.filter((file) => file.endsWith(".md")).map((file) => basename(file, ".md"));
  const slugs = new Set([...Object.values(GROUPS).flat(), ...found].filter((slug) => found.includes(slug)));
  const index = new MiniSearch<Passage>(SEARCH_OPTIONS);

  const contents = [...slugs].map((slug): Entry => {
    const source = readFileSync(join(docs, `${slug}.md`), "utf8");
    const { title, summary, rendered, passages } = readDocument(slug, source);
    writeFileSync(join(outDir, `pages/${slug}.md`), source);
    write(`pages/${slug}`, rendered);
    index.addAll(passages);
    return { slug, title, summary, group: Object.keys(GROUPS).find((name) => GROUPS[name]?.includes(slug)) ?? OTHERS };
  });
  write("contents", contents);
  write("search", index);
  write("examples", Object.fromEntries(Object.entries(EXAMPLES).map(([name, code]) => [name, highlight(...code)])));
  for (const file of files.filter((file) => file.endsWith(".png"))) copyFileSync(join(docs, file), join(outDir, file));
}
