import type { User } from "@shirase/contract/users";
import { useSearch } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { usePages } from "../../api/queries.ts";
import { TextFilter } from "../../components/filters.tsx";
import { Labels, Page, Time } from "../../components/page.tsx";
import { Empty } from "../../components/states.tsx";
import { type Column, PagedTable } from "../../components/table.tsx";
import { useApp } from "../../current-app.ts";
import { SkippedForLimit } from "../schedules/skipped-for-limit.tsx";
import { UserLink } from "./links.tsx";
import { describePreferences } from "./preferences.ts";

const COLUMNS: Column<User>[] = [
  {
    header: "User",
    kind: "main",
    cell: ({ id, locale, timezone }) => (
      <>
        <UserLink id={id} />
        <small>{[locale, timezone].filter(Boolean).join(" · ")}</small>
      </>
    ),
  },
  { header: "Tags", cell: ({ tags }) => <Labels labels={tags} /> },
  {
    header: "Preferences",
    cell: ({ preferences }) => describePreferences(preferences).join(". ") || <span className="muted">–</span>,
  },
  { header: "First seen", kind: "number", cell: ({ createdAt }) => <Time at={createdAt} /> },
];

export function UsersPage(): ReactNode {
  const { search } = useSearch({ from: "/shell/apps/$appId/users" });
  const pages = usePages(useApp().api, "/users", { query: { search } });
  const empty = search ? (
    <Empty title="No user id begins like that" />
  ) : (
    <Empty title="No users yet">A user appears the first time your server or a user token names their id.</Empty>
  );
  return (
    <Page title="Users" description="The people who log in to your site, with their preferences, reminders and inbox.">
      <SkippedForLimit />
      <search className="filters">
        <TextFilter name="search" label="User id" />
      </search>
      <PagedTable label="Users" pages={pages} columns={COLUMNS} rowKey={({ id }) => id} empty={empty} />
    </Page>
  );
}
