import type { NotificationQuery } from "@shirase/contract/notifications";
import type { ReactNode } from "react";
import { DateFilter, TextFilter } from "../../components/filters.tsx";
import { fromLocalInput } from "../../format.ts";

type Days = Pick<NotificationQuery, "from" | "to">;

/** The days are the member's own, and the API would take a date as a day in UTC. */
export function toInstants({ from, to }: Days): Days {
  return { from: from && fromLocalInput(`${from}T00:00`), to: to && fromLocalInput(`${to}T23:59:59.999`) };
}

export function HistoryFilters(): ReactNode {
  return (
    <search className="row">
      <TextFilter name="q" label="Search the text" />
      <TextFilter name="campaign" label="Campaign" />
      <DateFilter name="from" label="From" />
      <DateFilter name="to" label="To" />
    </search>
  );
}
