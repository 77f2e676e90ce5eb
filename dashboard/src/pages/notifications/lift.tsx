import { describeDuration } from "@shirase/contract/durations";
import type { Lift } from "@shirase/contract/experiment-results";
import type { NotificationDetail } from "@shirase/contract/notify";
import type { ReactNode } from "react";
import { Bar } from "../../components/bars.tsx";
import { Card } from "../../components/page.tsx";
import { useApp } from "../../current-app.ts";
import { formatNumber, plural } from "../../format.ts";
import { formatRate } from "./variants.tsx";

const GROUPS = [
  ["sent", "Not held out"],
  ["holdout", "Held out"],
] as const;

const points = (difference: number): string =>
  (difference * 100).toLocaleString("en", { maximumFractionDigits: 1, signDisplay: "exceptZero" });

function describeLift({ difference, interval, significant }: Lift): string {
  const figures = `${points(difference)} percentage points (95% interval: ${points(interval.low)} to ${points(interval.high)})`;
  return significant
    ? `The push made a difference of ${figures}.`
    : `Chance could explain the difference of ${figures}.`;
}

export function LiftCard({ notification: { lift, payload } }: { notification: NotificationDetail }): ReactNode {
  const { attributionWindow } = useApp().app;
  if (lift === undefined) return null;
  if (lift === null) return <Card title="Lift" description="There is none to show until both groups have people." />;
  const scale = Math.max(lift.sent.rate, lift.holdout.rate);
  return (
    <Card title="Lift" description={describeLift(lift)}>
      {GROUPS.map(([group, label]) => (
        <Bar key={group} label={label} share={lift[group].rate / scale} tone={group === "sent" ? "good" : "info"}>
          {formatNumber(lift[group].converted)} of {plural(lift[group].people, "person", "people")}{" "}
          <small>{formatRate(lift[group].rate)}</small>
        </Bar>
      ))}
      <small>
        Those with {payload?.goal ? `the event “${payload.goal}”` : "an event that has a value"} within{" "}
        {describeDuration(attributionWindow)} of the push, whether or not they clicked.
        {lift.sampled && " The groups are a sample of this large audience."}
      </small>
    </Card>
  );
}
