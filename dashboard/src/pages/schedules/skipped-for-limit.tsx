import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useGet } from "../../api/queries.ts";
import { Notice } from "../../components/states.tsx";
import { useApp } from "../../current-app.ts";
import { plural } from "../../format.ts";

/** A reminder has no caller to refuse, so this is where its being skipped comes to light. */
export function SkippedForLimit(): ReactNode {
  const thisMonth = useGet(useApp().api, "/stats/daily", { query: { days: new Date().getUTCDate() } });
  const skipped = thisMonth.data?.reasons.find(({ code }) => code === "monthly_limit");
  if (!skipped) return null;
  return (
    <Notice tone="warn">
      The monthly limit made Shirase skip {plural(skipped.count, "reminder or other push", "reminders or other pushes")}{" "}
      this month. <Link to="/plan">See plans</Link>
    </Notice>
  );
}
