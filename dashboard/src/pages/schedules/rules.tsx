import { describeFilter } from "@shirase/contract/filter-words";
import { LIMITS } from "@shirase/contract/limits";
import { describeRecurrence } from "@shirase/contract/recurrence-words";
import type { ReactNode } from "react";
import { useGet } from "../../api/queries.ts";
import { Badge, Card, Time } from "../../components/page.tsx";
import { Empty, Notice } from "../../components/states.tsx";
import { type Column, PagedTable } from "../../components/table.tsx";
import { useApp } from "../../current-app.ts";
import { describeTo } from "../compose/audience-fields.tsx";
import { EditRule } from "./edit-rule.tsx";
import { RuleActions } from "./rule-actions.tsx";
import type { Rule, RuleList } from "./rule-api.ts";

function NextSend({ enabled, nextAt, skippedDates = [] }: Rule): ReactNode {
  return (
    <>
      {nextAt ? <Time at={nextAt} /> : <Badge>{enabled ? "Ended" : "Paused"}</Badge>}
      {skippedDates.length > 0 && <small>Skipped on {skippedDates.join(", ").replaceAll("T", " at ")}</small>}
    </>
  );
}

function Warnings({ label, warnings = [] }: Rule): ReactNode {
  return warnings.map((warning) => (
    <Notice key={warning} tone="warn">
      <strong>{label}:</strong> {warning}
    </Notice>
  ));
}

export function Rules({ title, description, ...list }: RuleList & { title: string; description: string }): ReactNode {
  const { api, canEdit } = useApp();
  // They all fit one page.
  const query = useGet(api, list.userId ? "/users/:userId/reminders" : "/schedules", {
    params: { userId: list.userId ?? "" },
    query: { limit: LIMITS.schedulesPerApp },
  });
  const columns: Column<Rule>[] = [
    {
      header: "Title",
      kind: "main",
      cell: ({ payload, label, to }) => (
        <>
          <strong>{payload.title}</strong>
          <small>{list.noun === "schedule" ? `${label} · ${describeTo(to)}` : label}</small>
        </>
      ),
    },
    {
      header: "Repeats",
      cell: (rule) => (
        <>
          {describeRecurrence(rule)}
          <small>{rule.timezone ?? "In their own zone"}</small>
          {rule.unless && <small>Unless {describeFilter(rule.unless)}</small>}
        </>
      ),
    },
    { header: "Next", cell: (rule) => <NextSend {...rule} /> },
    { header: "Actions", kind: "actions", cell: (rule) => <RuleActions list={list} rule={rule} /> },
  ];
  return (
    <Card title={title} description={description} actions={canEdit && <EditRule list={list} />}>
      {query.data?.data.map((rule) => (
        <Warnings key={rule.label} {...rule} />
      ))}
      <PagedTable
        label={title}
        pages={{ query }}
        columns={columns}
        rowKey={({ label }) => label}
        empty={<Empty title={`No ${list.noun}s`} />}
      />
    </Card>
  );
}
