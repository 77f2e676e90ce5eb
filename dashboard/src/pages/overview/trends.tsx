import type { DailyStats } from "@shirase/contract/stats";
import { lazy, type ReactNode, Suspense, useMemo } from "react";
import type { Tone } from "../../components/page.tsx";
import { Table } from "../../components/table.tsx";
import { formatDate, formatNumber, formatShare } from "../../format.ts";

const DailyChart = lazy(() => import("./chart.tsx"));

type Day = DailyStats["data"][number];

const SERIES = { subscribers: "Subscribers", sent: "Sent", clicked: "Clicks", failed: "Failed" } as const;
type Series = keyof typeof SERIES;

function formatDay({ date }: Day): string {
  return formatDate(date);
}

interface TrendProps {
  days: Day[];
  series: Series;
  tone: Tone;
  figure: number;
  remark: string;
}

function Trend({ days, series, tone, figure, remark }: TrendProps): ReactNode {
  const points = useMemo(() => ({ days: days.map(formatDay), values: days.map((day) => day[series]) }), [days, series]);
  return (
    <section className={`card trend ${tone}`} aria-label={SERIES[series]}>
      <header>
        <h2>{SERIES[series]}</h2>
        <strong>{formatNumber(figure)}</strong> <small>{remark}</small>
      </header>
      <div className="chart">
        <Suspense>
          <DailyChart label={SERIES[series]} type={series === "subscribers" ? "line" : "bar"} {...points} />
        </Suspense>
      </div>
    </section>
  );
}

export function Trends({ days, subscribers }: { days: Day[]; subscribers: number }): ReactNode {
  const total = (series: Series): number => days.reduce((sum, day) => sum + day[series], 0);
  const [sent, clicked, failed] = [total("sent"), total("clicked"), total("failed")];
  const [first] = days;
  const growth = (subscribers - (first?.subscribers ?? 0)).toLocaleString("en", { signDisplay: "always" });
  const ofSent = (count: number, whole: number, words: string): string =>
    whole ? `${formatShare(count, whole)} ${words}` : "";
  return (
    <div className="trends">
      <Trend
        days={days}
        series="subscribers"
        tone="info"
        figure={subscribers}
        remark={first ? `${growth} since ${formatDay(first)}` : ""}
      />
      <Trend days={days} series="sent" tone="info" figure={sent} remark="accepted by push services" />
      <Trend
        days={days}
        series="clicked"
        tone="good"
        figure={clicked}
        remark={ofSent(clicked, sent, "of those sent")}
      />
      <Trend
        days={days}
        series="failed"
        tone="bad"
        figure={failed}
        remark={ofSent(failed, sent + failed, "of those tried")}
      />
    </div>
  );
}

export function DailyFigures({ days }: { days: Day[] }): ReactNode {
  const figures = (Object.keys(SERIES) as Series[]).map((series) => ({
    header: SERIES[series],
    kind: "number" as const,
    cell: (day: Day) => formatNumber(day[series]),
  }));
  return (
    <details>
      <summary className="muted">The charts as a table</summary>
      <Table
        label="Daily figures"
        rows={days.toReversed()}
        rowKey={(day) => day.date}
        columns={[{ header: "Day (UTC)", kind: "main", cell: formatDay }, ...figures]}
      />
    </details>
  );
}
