import type { Page } from "@shirase/contract/fields";
import { type ReactNode, useRef } from "react";
import type { Pages } from "../api/queries.ts";
import { Button } from "./button.tsx";
import { Loaded } from "./states.tsx";

export interface Column<Item> {
  header: string;
  cell: (item: Item) => ReactNode;
  /** `main` takes the spare width. `actions` has a header for screen readers only. */
  kind?: "main" | "number" | "actions";
}

interface TableProps<Item> {
  label: string;
  columns: Column<Item>[];
  rowKey: (item: Item, index: number) => string;
}

/** On a phone each row becomes a small card, whose labels come from `data-header`. */
export function Table<Item>({ label, columns, rowKey, rows }: TableProps<Item> & { rows: Item[] }): ReactNode {
  return (
    <div className="table">
      <table aria-label={label}>
        <thead>
          <tr>
            {columns.map(({ header, kind }) => (
              <th key={header} scope="col" className={kind}>
                <span className={kind === "actions" ? "unseen" : undefined}>{header}</span>
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row, index) => (
            <tr key={rowKey(row, index)}>
              {columns.map(({ header, kind, cell }) => (
                <td key={header} className={kind} data-header={header}>
                  {cell(row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

interface PagedTableProps<Item> extends TableProps<Item> {
  pages: Pages<Page<Item>>;
  empty: ReactNode;
}

export function PagedTable<Item>({ pages, empty, ...table }: PagedTableProps<Item>): ReactNode {
  const { query, previous, next } = pages;
  const list = useRef<HTMLDivElement>(null);
  // The button that was pressed may become disabled, and the new page is read from its top.
  const turn = (go?: () => void): void => {
    go?.();
    list.current?.focus({ preventScroll: true });
    if ((list.current?.getBoundingClientRect().top ?? 0) < 0) list.current?.scrollIntoView();
  };
  return (
    <Loaded query={query}>
      {({ data }) => (
        <div ref={list} tabIndex={-1} className="stack list" aria-busy={query.isPlaceholderData}>
          {data.length > 0 && <Table rows={data} {...table} />}
          {data.length === 0 && (next ? <p className="muted">Nothing on this page. There are more pages.</p> : empty)}
          {(previous || next) && (
            <nav className="row end" aria-label={`Pages of ${table.label}`}>
              <Button disabled={!previous} onClick={() => turn(previous)}>
                Previous
              </Button>
              <Button disabled={!next} onClick={() => turn(next)}>
                Next
              </Button>
            </nav>
          )}
        </div>
      )}
    </Loaded>
  );
}
