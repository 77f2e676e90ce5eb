import type { Interval, VariantResult } from "@shirase/contract/experiment-results";
import type { NotificationDetail } from "@shirase/contract/notify";
import { formatValue } from "@shirase/contract/report-words";
import type { ReactNode } from "react";
import { Badge, Card, Facts } from "../../components/page.tsx";
import { formatInstant, formatNumber } from "../../format.ts";

export const formatRate = (rate: number): string =>
  rate.toLocaleString("en", { style: "percent", maximumFractionDigits: 1 });

function describeWinner({ winner, decideAt, payload, status }: NotificationDetail): string {
  const by = payload?.goal ? `the goal “${payload.goal}”` : "clicks";
  if (winner?.significant)
    return `“${winner.name}” ${payload?.test ? "won" : "is ahead"} by ${by}, beyond what chance explains.`;
  if (winner && payload?.test)
    return `No variant won by ${by} beyond what chance explains. The rest were given “${winner.name}”.`;
  if (winner) return `No variant is ahead by ${by} beyond what chance explains.`;
  if (status === "canceled") return "It was canceled before there was a winner.";
  if (decideAt) return `The winner by ${by} goes to the rest on ${formatInstant(decideAt)}.`;
  return status === "done" ? "No variant was sent." : `They will be compared by ${by}.`;
}

/** All are drawn to one scale, so that an overlap shows. It only illustrates the figures beside it. */
function Range({
  rate,
  interval: { low, high },
  scale,
}: {
  rate: number;
  interval: Interval;
  scale: number;
}): ReactNode {
  const percent = (value: number): string => `${(value / scale) * 100}%`;
  return (
    <div className="interval">
      <div className="span" style={{ left: percent(low), width: percent(high - low) }} />
      <div className="point" style={{ left: percent(rate) }} />
    </div>
  );
}

interface VariantProps {
  result: VariantResult;
  notification: NotificationDetail;
  scale: number;
}

function Variant({ result, notification: { payload, winner }, scale }: VariantProps): ReactNode {
  const { name, counts, conversions, rate, interval } = result;
  const { title, body } = { ...payload, ...payload?.variants?.find((variant) => variant.name === name) };
  return (
    <section className="stack inset variant" aria-label={`Variant ${name}`}>
      <div className="row apart">
        <h3>{name}</h3>
        {winner?.significant && winner.name === name && <Badge tone="good">Winner</Badge>}
      </div>
      <div className="stack tight">
        <strong dir="auto">{title}</strong>
        <span dir="auto">{body}</span>
      </div>
      <Facts
        facts={{
          Sent: formatNumber(counts.sent),
          Clicked: formatNumber(counts.clicked),
          Conversions: formatNumber(conversions.count),
          Value: Object.keys(conversions.value).length > 0 ? formatValue(conversions.value) : "–",
          [payload?.goal ? "Goal rate" : "Click rate"]: rate === null ? "–" : formatRate(rate),
          "95% interval": interval && `${formatRate(interval.low)} to ${formatRate(interval.high)}`,
        }}
      />
      {rate !== null && interval && <Range {...{ rate, interval, scale }} />}
    </section>
  );
}

export function Variants({ notification }: { notification: NotificationDetail }): ReactNode {
  const { variants, payload, winner } = notification;
  if (!variants) return null;
  const scale = Math.max(...variants.map(({ interval }) => interval?.high ?? 0));
  return (
    <Card title="Variants" description={describeWinner(notification)}>
      <div className="variants">
        {variants.map((result) => (
          <Variant key={result.name} {...{ result, notification, scale }} />
        ))}
      </div>
      {payload?.test && winner && (
        <small>These figures are of the test's share alone, and have gone on counting since the decision.</small>
      )}
    </Card>
  );
}
