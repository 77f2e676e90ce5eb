import { formatBytes } from "@shirase/contract/bytes";
import type { Usage } from "@shirase/contract/stats";
import type { ReactNode } from "react";
import { formatNumber } from "../format.ts";
import type { Tone } from "./page.tsx";

interface BarProps {
  label: string;
  share: number;
  tone?: Tone;
  children: ReactNode;
}

/** The bar only illustrates the figure beside it. */
export function Bar({ label, share, tone = "info", children }: BarProps): ReactNode {
  return (
    <div className={`bar ${tone}`}>
      <span>{label}</span>
      <span>{children}</span>
      <div>{share > 0 && <div style={{ width: `${Math.min(share, 1) * 100}%` }} />}</div>
    </div>
  );
}

const METERS = {
  subscribers: "Subscribers",
  sends: "Sends this month",
  inboxEntries: "Inbox entries this month",
  events: "Events this month",
  storage: "Storage",
  apps: "Apps",
} as const;

export function UsageBars({ usage }: { usage: Usage }): ReactNode {
  return (Object.keys(METERS) as (keyof typeof METERS)[]).map((name) => {
    const { used, limit } = usage[name];
    const share = limit ? used / limit : 0;
    // Having as many apps as the plan allows stops nothing that is running.
    const tone = name === "apps" || share < 0.8 ? "info" : share < 1 ? "warn" : "bad";
    const format = name === "storage" ? formatBytes : formatNumber;
    return (
      <Bar key={name} label={METERS[name]} share={share} tone={tone}>
        {format(used)} <small>{limit === null ? "no limit" : `of ${format(limit)}`}</small>
      </Bar>
    );
  });
}
