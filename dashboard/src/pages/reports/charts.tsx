import { formatValue } from "@shirase/contract/report-words";
import type { Report, Results } from "@shirase/contract/reports";
import { lazy, type ReactNode, Suspense, useMemo } from "react";
import type { Tone } from "../../components/page.tsx";
import { formatDate, formatNumber, formatShare } from "../../format.ts";

const DailyChart = lazy(() => import("../overview/chart.tsx"));

const DAY = 86_400_000;

/** From the first day with a push, since a period may begin years before that. */
function everyDate({ days, to }: Report): string[] {
  const first = Date.parse(days[0]?.date ?? to);
  const last = Math.max(Date.parse(days.at(-1)?.date ?? to), Math.min(Date.parse(to), Date.now()));
  return Array.from({ length: Math.floor((last - first) / DAY) + 1 }, (_, index) =>
    new Date(first + index * DAY).toISOString().slice(0, 10),
  );
}

interface Series {
  label: string;
  tone: Tone;
  of(results: Results): number;
  remark(total: Results): string;
}

const SERIES: Series[] = [
  { label: "Sent", tone: "info", of: ({ sent }) => sent, remark: () => "accepted by push services" },
  {
    label: "Clicks",
    tone: "good",
    of: ({ clicked }) => clicked,
    remark: ({ clicked, sent }) => (sent > 0 ? `${formatShare(clicked, sent)} of those sent` : ""),
  },
  {
    label: "Conversions",
    tone: "good",
    of: ({ conversions }) => conversions.count,
    remark: ({ conversions }) => formatValue(conversions.value),
  },
];

function Chart({ report, series }: { report: Report; series: Series }): ReactNode {
  const points = useMemo(() => {
    const values = new Map(report.days.map((day) => [day.date, series.of(day)]));
    const dates = everyDate(report);
    return { days: dates.map(formatDate), values: dates.map((date) => values.get(date) ?? 0) };
  }, [report, series]);
  return (
    <section className={`card trend ${series.tone}`} aria-label={series.label}>
      <header>
        <h2>{series.label}</h2>
        <strong>{formatNumber(series.of(report.total))}</strong> <small>{series.remark(report.total)}</small>
      </header>
      <div className="chart">
        <Suspense>
          <DailyChart label={series.label} type="bar" {...points} />
        </Suspense>
      </div>
    </section>
  );
}

export function ReportCharts({ report }: { report: Report }): ReactNode {
  return (
    <div className="trends three">
      {SERIES.map((series) => (
        <Chart key={series.label} report={report} series={series} />
      ))}
    </div>
  );
}
