import { formatValue, OTHER_KEYS } from "@shirase/contract/report-words";
import type { Dimension, Report, Results } from "@shirase/contract/reports";
import { useSearch } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useGet } from "../../api/queries.ts";
import { Button } from "../../components/button.tsx";
import { DateFilter, SelectFilter } from "../../components/filters.tsx";
import { Card, Page } from "../../components/page.tsx";
import { Empty, Loaded, Notice } from "../../components/states.tsx";
import { type Column, Table } from "../../components/table.tsx";
import { AppLink, useApp } from "../../current-app.ts";
import { capitalize, formatDate, formatNumber, formatShare } from "../../format.ts";
import { download } from "../migrate/download.ts";
import { ReportCharts } from "./charts.tsx";
import { WeeklyReportCard } from "./weekly.tsx";

const GROUPS: Record<Dimension, string> = { campaign: "By campaign", category: "By category", label: "By label" };

const HOW_TO_FILL: Record<Dimension, string> = {
  campaign: "Give a push a campaign as you compose it, and its results add up here.",
  category: "Give a push a category as you compose it, and its results add up here.",
  label: "Reminders, schedules, feeds and journeys appear here under their labels, once they have sent.",
};

const FIGURES: Column<Results>[] = [
  { header: "Sent", kind: "number", cell: ({ sent }) => formatNumber(sent) },
  { header: "Clicks", kind: "number", cell: ({ clicked }) => formatNumber(clicked) },
  { header: "Click rate", kind: "number", cell: ({ clicked, sent }) => formatShare(clicked, sent) },
  { header: "Conversions", kind: "number", cell: ({ conversions }) => formatNumber(conversions.count) },
  { header: "Worth", kind: "number", cell: ({ conversions }) => formatValue(conversions.value) || "–" },
];

async function downloadCsv(report: Report): Promise<void> {
  const { reportCsv } = await import("@shirase/migrate/report-csv");
  download(`${report.by}-${report.from}-${report.to}.csv`, [reportCsv(report)]);
}

function Rows({ report }: { report: Report }): ReactNode {
  const { by, from, to, data } = report;
  const name: Column<Report["data"][number]> = {
    header: capitalize(by),
    kind: "main",
    cell: ({ key }) =>
      key === null ? (
        OTHER_KEYS
      ) : (
        <AppLink to="./reports" search={{ by, from, to, key }} dir="auto">
          {key}
        </AppLink>
      ),
  };
  return (
    <Card
      title={GROUPS[by]}
      description={`From ${from} to ${to} (UTC). Clicks and conversions count on the day of their push.`}
      actions={data.length > 0 && <Button onClick={() => downloadCsv(report)}>Download CSV</Button>}
    >
      {data.length === 0 ? (
        <Empty title={`No ${by} in this period`}>{HOW_TO_FILL[by]}</Empty>
      ) : (
        <Table label={GROUPS[by]} rows={data} rowKey={({ key }) => key ?? ""} columns={[name, ...FIGURES]} />
      )}
    </Card>
  );
}

export function ReportsPage(): ReactNode {
  const { api, isOwner } = useApp();
  const { by, from, to, key } = useSearch({ from: "/shell/apps/$appId/reports" });
  const query = useGet(api, "/reports", { query: { by, from, to, key }, keepPrevious: true });
  const everything = (
    <AppLink to="./reports" search={{ by, from, to }} className="button">
      Show all pushes
    </AppLink>
  );
  return (
    <Page title="Reports" description="What your pushes earned, over any dates. By default, the last 30 days.">
      <search className="filters">
        <SelectFilter name="by" label="Group" options={GROUPS} fallback="campaign" />
        <DateFilter name="from" label="From" />
        <DateFilter name="to" label="To" />
      </search>
      {key && (
        <Notice action={everything}>
          The charts show only the {by ?? "campaign"} <bdi>“{key}”</bdi>.
        </Notice>
      )}
      <Loaded query={query}>
        {(report) => (
          <>
            {report.days.length > 0 && <ReportCharts report={report} />}
            <Rows report={report} />
            {report.days.length > 0 && (
              <details>
                <summary className="muted">The charts as a table</summary>
                <Table
                  label="Daily results"
                  rows={report.days.toReversed()}
                  rowKey={({ date }) => date}
                  columns={[{ header: "Day (UTC)", kind: "main", cell: ({ date }) => formatDate(date) }, ...FIGURES]}
                />
              </details>
            )}
          </>
        )}
      </Loaded>
      {isOwner && <WeeklyReportCard />}
    </Page>
  );
}
