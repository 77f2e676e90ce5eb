import type { List } from "@shirase/sdk";
import type { Command } from "commander";
import { once, wholeNumber } from "./flags.ts";
import { type Cell, note, show, table } from "./output.ts";

export interface ListFlags {
  json?: boolean;
  limit: number;
  cursor?: string;
  all?: boolean;
}

interface Paging {
  limit: number;
  cursor?: string;
}

export const LARGEST_PAGE = 1000;

export function withPaging(made: Command): Command {
  return made
    .option("--limit <number>", "how many to list, up to 1000", wholeNumber, 20)
    .option("--cursor <cursor>", "go on where the last list ended", once)
    .option("--all", "list every page");
}

export async function everything<Item>(list: List<Item>): Promise<Item[]> {
  const items: Item[] = [];
  for await (const item of list) items.push(item);
  return items;
}

/** Prints a table, or `{data, nextCursor}` as the API gives it. `things` names what is listed, for an empty list. */
export async function showList<Item>(
  flags: ListFlags,
  things: string,
  list: (paging: Paging) => List<Item>,
  columns: Record<string, (item: Item) => Cell>,
): Promise<void> {
  const { limit, cursor, all } = flags;
  const page = all
    ? { data: await everything(list({ limit: LARGEST_PAGE, cursor })), nextCursor: null }
    : await list({ limit, cursor });
  show(flags, page, ({ data }) => (data.length > 0 ? table(data, columns) : [`No ${things}.`]));
  if (page.nextCursor && !flags.json) note(`There are more. Add --all, or --cursor ${page.nextCursor}`);
}
