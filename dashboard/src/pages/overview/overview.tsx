import type { DailyStats, Stats } from "@shirase/contract/stats";
import { Link, useSearch } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { rootApi } from "../../api/client.ts";
import { useGet } from "../../api/queries.ts";
import { Bar, UsageBars } from "../../components/bars.tsx";
import { SelectFilter } from "../../components/filters.tsx";
import { Card, Page } from "../../components/page.tsx";
import { Empty, Loaded, Notice } from "../../components/states.tsx";
import { AppLink, useApp } from "../../current-app.ts";
import { formatNumber, formatShare, SERVICE_NAMES } from "../../format.ts";
import { ComposeLink } from "../compose/compose-link.tsx";
import { SkippedForLimit } from "../schedules/skipped-for-limit.tsx";
import { AudienceHealthCards, ThrottleWarning } from "./audience-health.tsx";
import { DailyFigures, Trends } from "./trends.tsx";

const RANGES = { 7: "Last 7 days", 30: "Last 30 days", 90: "Last 90 days", 365: "Last year" };
const REASONS_SHOWN = 5;

function Browsers({ stats }: { stats: Stats }): ReactNode {
  const services = stats.services
    .filter(({ subscribers }) => subscribers > 0)
    .sort((a, b) => b.subscribers - a.subscribers);
  return (
    <Card title="Browsers" description="By push service. Chrome includes Opera and Samsung Internet.">
      {services.length === 0 && <Empty title="No subscribers yet" />}
      {services.map(({ service, subscribers }) => (
        <Bar key={service} label={SERVICE_NAMES[service]} share={subscribers / stats.activeSubscribers}>
          {formatNumber(subscribers)} <small>{formatShare(subscribers, stats.activeSubscribers)}</small>
        </Bar>
      ))}
    </Card>
  );
}

function Reasons({ reasons }: Pick<DailyStats, "reasons">): ReactNode {
  return (
    <Card title="Why pushes did not arrive" actions={<AppLink to="./trace">Look up a user or device</AppLink>}>
      {reasons.length === 0 && <Empty title="Nothing failed in this period" />}
      {reasons.slice(0, REASONS_SHOWN).map(({ outcome, code, reason, fix, count }) => (
        <div key={`${outcome} ${code}`} className="reason">
          <div>
            <p>{reason}</p>
            {fix && <small>{fix}</small>}
          </div>
          <span>
            {formatNumber(count)} <small>{outcome}</small>
          </span>
        </div>
      ))}
    </Card>
  );
}

export function OverviewPage(): ReactNode {
  const { api, app } = useApp();
  const team = useGet(rootApi, "/teams/:teamId", { params: { teamId: app.teamId } }).data;
  const { days = "30" } = useSearch({ from: "/shell/apps/$appId/" });
  const stats = useGet(api, "/stats");
  const daily = useGet(api, "/stats/daily", { query: { days: Number(days) }, keepPrevious: true });
  const actions = (
    <>
      <SelectFilter name="days" label="Period" options={RANGES} fallback="30" />
      <ComposeLink />
    </>
  );
  return (
    <Page title="Overview" actions={actions}>
      <SkippedForLimit />
      <ThrottleWarning />
      <Loaded query={stats}>
        {(now) => (
          <>
            {now.activeSubscribers === 0 && now.totalSent === 0 && (
              <Notice
                action={
                  <AppLink to="./setup" className="button">
                    Set up your site
                  </AppLink>
                }
              >
                Nobody has subscribed yet. It takes two lines in your page and one small file.
              </Notice>
            )}
            <Loaded query={daily}>{({ data }) => <Trends days={data} subscribers={now.activeSubscribers} />}</Loaded>
            <div className="columns">
              <Browsers stats={now} />
              <Card
                title={team ? `${team.planName} plan` : "Plan"}
                description="Over all the team's apps."
                actions={<Link to="/plan">See plans</Link>}
              >
                <UsageBars usage={now.usage} />
              </Card>
            </div>
            {daily.data && <Reasons reasons={daily.data.reasons} />}
            <AudienceHealthCards />
            {daily.data && <DailyFigures days={daily.data.data} />}
          </>
        )}
      </Loaded>
    </Page>
  );
}
