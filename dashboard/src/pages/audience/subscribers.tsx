import { useSearch } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useGet, usePages } from "../../api/queries.ts";
import { SelectFilter, TextFilter } from "../../components/filters.tsx";
import { Page } from "../../components/page.tsx";
import { Empty } from "../../components/states.tsx";
import { PagedTable } from "../../components/table.tsx";
import { AppLink, useApp } from "../../current-app.ts";
import { plural, SERVICE_NAMES } from "../../format.ts";
import { DEVICE_COLUMNS } from "./devices.tsx";
import { RemoveMany } from "./remove-many.tsx";

export function SubscribersPage(): ReactNode {
  const { api } = useApp();
  const { search, status, service, topic, tag } = useSearch({ from: "/shell/apps/$appId/subscribers" });
  const filters = { search, status, service, topic, tag };
  const pages = usePages(api, "/subscriptions", { query: filters });
  const stats = useGet(api, "/stats").data;
  const empty = Object.values(filters).some(Boolean) ? (
    <Empty title="No subscriber matches">Search takes a device id, or the beginning of a user id or an endpoint.</Empty>
  ) : (
    <Empty
      title="No subscribers yet"
      action={
        <AppLink to="./setup" className="button">
          Set up your site
        </AppLink>
      }
    >
      A browser appears here as soon as it allows notifications.
    </Empty>
  );
  return (
    <Page
      title="Subscribers"
      description={stats ? plural(stats.activeSubscribers, "active device") : "Counting…"}
      actions={<RemoveMany tag={tag} topic={topic} />}
    >
      <search className="filters">
        <TextFilter name="search" label="User id, device id or endpoint" />
        <TextFilter name="topic" label="Topic" />
        <TextFilter name="tag" label="Tag" />
        <SelectFilter
          name="status"
          label="Status"
          options={{ "": "Any status", active: "Active", inactive: "Inactive" }}
        />
        <SelectFilter name="service" label="Browser" options={{ "": "Any browser", ...SERVICE_NAMES }} />
      </search>
      <PagedTable label="Subscribers" pages={pages} columns={DEVICE_COLUMNS} rowKey={({ id }) => id} empty={empty} />
    </Page>
  );
}
