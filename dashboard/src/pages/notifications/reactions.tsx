import type { NotificationDetail } from "@shirase/contract/notify";
import { formatValue } from "@shirase/contract/report-words";
import type { ReactNode } from "react";
import { Bar } from "../../components/bars.tsx";
import { Card, Facts } from "../../components/page.tsx";
import { formatNumber, formatShare } from "../../format.ts";

function Conversions({ conversions: { count, value }, payload }: NotificationDetail): ReactNode {
  if (count === 0 && !payload?.goal) return null;
  return (
    <Card
      title="Conversions"
      description="Its goal, and events with a value, of people whose last click was on this push."
    >
      <Facts facts={{ Converted: formatNumber(count), Worth: formatValue(value) || null }} />
    </Card>
  );
}

function Buttons({ buttons, counts, payload }: NotificationDetail): ReactNode {
  const titles = new Map(payload?.actions?.map(({ action, title }) => [action, title]));
  const pressed = new Map(buttons.map(({ action, clicked }) => [action, clicked]));
  const actions = [...new Set([...titles.keys(), ...pressed.keys()])];
  if (actions.length === 0 || counts.clicked === 0) return null;
  const rows: [string, string, number][] = [
    ...actions.map((action): [string, string, number] => [
      action,
      titles.get(action) ?? action,
      pressed.get(action) ?? 0,
    ]),
    ["", "The push itself", buttons.reduce((left, { clicked }) => left - clicked, counts.clicked)],
  ];
  return (
    <Card title="What was pressed">
      {rows.map(([action, label, clicked]) => (
        <Bar key={action} label={label} share={clicked / counts.clicked}>
          {formatNumber(clicked)} <small>{formatShare(clicked, counts.clicked)}</small>
        </Bar>
      ))}
    </Card>
  );
}

export function Reactions({ notification }: { notification: NotificationDetail }): ReactNode {
  return (
    <>
      <Conversions {...notification} />
      <Buttons {...notification} />
    </>
  );
}
