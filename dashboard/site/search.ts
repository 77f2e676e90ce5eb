import MiniSearch from "minisearch";
import { type Passage, SEARCH_OPTIONS } from "./manual-format.ts";

export const QUERY_LENGTH = 100;
const RESULTS = 20;
const EXCERPT_LENGTH = 220;

function excerpt(text: string, terms: string[]): string {
  const found = Math.max(0, text.toLowerCase().indexOf(terms[0] ?? ""));
  const start = text.lastIndexOf(" ", found - EXCERPT_LENGTH / 4) + 1;
  const end = text.indexOf(" ", start + EXCERPT_LENGTH);
  return `${start > 0 ? "… " : ""}${end < 0 ? text.slice(start) : `${text.slice(start, end)} …`}`;
}

/** The best passages, each cut to the part that matches. */
export function searchManual(index: string, query: string): Passage[] {
  return MiniSearch.loadJSON<Passage>(index, SEARCH_OPTIONS)
    .search(query.slice(0, QUERY_LENGTH), { prefix: true, fuzzy: 0.15, boost: { heading: 3, page: 2 } })
    .slice(0, RESULTS)
    .map(({ id, page, heading, text, terms }) => ({ id, page, heading, text: excerpt(text, terms) }));
}
