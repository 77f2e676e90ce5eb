import type { Team, TeamSummary } from "@shirase/contract/accounts";
import { formatBytes } from "@shirase/contract/bytes";
import { PLAN_NAMES, PLANS, type PlanName } from "@shirase/contract/plans";
import { useSearch } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { rootApi } from "../../api/client.ts";
import { useGet } from "../../api/queries.ts";
import { UsageBars } from "../../components/bars.tsx";
import { Badge, Card, Page } from "../../components/page.tsx";
import { Loaded, Notice } from "../../components/states.tsx";
import { useMember } from "../../current-member.ts";
import { capitalize, plural } from "../../format.ts";
import { NoTeam } from "./no-team.tsx";

function allowance(limit: number | null, noun: string, nouns = `${noun}s`): string {
  return limit === null ? `Unlimited ${nouns}` : plural(limit, noun, nouns);
}

function Offer({ name, team }: { name: PlanName; team: Team }): ReactNode {
  const { apps, subscribers, monthlySends, storageBytes } = PLANS[name];
  const step = PLAN_NAMES.indexOf(name) - PLAN_NAMES.indexOf(team.plan);
  return (
    <Card title={capitalize(name)} actions={step === 0 && <Badge tone="info">Your plan</Badge>}>
      <ul className="stack tight">
        <li>{allowance(apps, "app")}</li>
        <li>{allowance(subscribers, "subscriber")}</li>
        <li>{allowance(monthlySends, "send")} a month</li>
        <li>{allowance(monthlySends, "inbox entry", "inbox entries")} a month</li>
        <li>{storageBytes === null ? "Unlimited" : `${formatBytes(storageBytes)} of`} storage</li>
      </ul>
      {step > 0 && team.checkoutUrl && (
        <a href={team.checkoutUrl} className={`button ${step === 1 ? "primary" : "plain"}`}>
          Upgrade to {capitalize(name)}
        </a>
      )}
    </Card>
  );
}

function Plans({ id }: TeamSummary): ReactNode {
  return (
    <Loaded query={useGet(rootApi, "/teams/:teamId", { params: { teamId: id } })}>
      {(team) => (
        <>
          <Card
            title="Usage"
            description="A send is one notification to one device. Months begin at midnight UTC, and what is skipped or missed is given back. Storage is what no send pays for: users, reminders, imported devices, rules and scheduled sends."
          >
            <UsageBars usage={team.usage} />
          </Card>
          <div className="columns">
            {PLAN_NAMES.map((name) => (
              <Offer key={name} name={name} team={team} />
            ))}
          </div>
          {!team.checkoutUrl && team.plan !== "unlimited" && (
            <Notice>
              To change plan, ask the operator of this service and give them your team's id, <code>{team.id}</code>.
            </Notice>
          )}
        </>
      )}
    </Loaded>
  );
}

export function PlanPage(): ReactNode {
  const { team } = useMember();
  const named = useSearch({ from: "/shell" }).team;
  if (!team) return <NoTeam />;
  // Showing another team's plan instead could have someone pay for the wrong one.
  if (named && named !== team.id) {
    return (
      <Page title="Plan">
        <Notice tone="warn">This link is for a team that you are not in. Pass it on to one of its owners.</Notice>
      </Page>
    );
  }
  return (
    <Page title="Plan" description={team.name}>
      <Plans {...team} />
    </Page>
  );
}
