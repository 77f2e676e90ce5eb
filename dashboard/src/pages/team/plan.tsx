import type { Team, TeamSummary } from "@shirase/contract/accounts";
import type { Plan } from "@shirase/contract/billing";
import { describeLimits, describePrice } from "@shirase/contract/plan-wording";
import { useSearch } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { rootApi } from "../../api/client.ts";
import { useGet } from "../../api/queries.ts";
import { UsageBars } from "../../components/bars.tsx";
import { Form } from "../../components/form.tsx";
import { Badge, Card, Page } from "../../components/page.tsx";
import { Loaded, Notice } from "../../components/states.tsx";
import { useMember } from "../../current-member.ts";
import { NoTeam } from "./no-team.tsx";
import { isSubscribed, Subscription } from "./subscription.tsx";

function Choose({ plan, team, step }: { plan: Plan; team: Team; step: number }): ReactNode {
  const label = `${step >= 0 ? "Upgrade" : "Change"} to ${plan.name}`;
  const variant = step === 0 ? "primary" : "plain";
  if (!plan.purchasable) {
    const { checkoutUrl } = team;
    return (
      step >= 0 &&
      checkoutUrl && (
        <a href={checkoutUrl} className={`button ${variant}`}>
          {label}
        </a>
      )
    );
  }
  if (team.role !== "owner" || isSubscribed(team)) return null;
  const request = { params: { teamId: team.id }, body: { plan: plan.label } };
  const pay = async (): Promise<void> => location.assign((await rootApi.post("/teams/:teamId/checkout", request)).url);
  return <Form submit={label} variant={variant} onSubmit={pay} />;
}

function howToChange(plans: Plan[], team: Team): ReactNode {
  if (isSubscribed(team)) return "An owner changes or cancels the plan under Manage billing.";
  if (plans.some(({ purchasable }) => purchasable))
    return team.role !== "owner" && "Only an owner can change the plan.";
  if (team.checkoutUrl || team.plan === "unlimited") return null;
  return (
    <>
      To change plan, ask the operator of this service and give them your team's id, <code>{team.id}</code>.
    </>
  );
}

/** Where the upgrades begin. A team's own plan is not in the list if it is hidden, and is then placed by its sends. */
function firstUpgrade(plans: Plan[], { plan, usage }: Team): number {
  const own = plans.findIndex(({ label }) => label === plan);
  if (own >= 0) return own + 1;
  const size = (sends: number | null): number => sends ?? Number.POSITIVE_INFINITY;
  return plans.filter(({ limits }) => size(limits.monthlySends) <= size(usage.sends.limit)).length;
}

function Offers({ plans, team }: { plans: Plan[]; team: Team }): ReactNode {
  const upgrades = firstUpgrade(plans, team);
  const advice = howToChange(plans, team);
  return (
    <>
      <div className="columns">
        {plans.map((plan, index) => (
          <Card
            key={plan.label}
            title={plan.name}
            actions={plan.label === team.plan && <Badge tone="info">Your plan</Badge>}
          >
            {plan.price && <strong>{describePrice(plan.price)}</strong>}
            <ul className="stack tight">
              {describeLimits(plan.limits).map((limit) => (
                <li key={limit}>{limit}</li>
              ))}
            </ul>
            {plan.label !== team.plan && <Choose plan={plan} team={team} step={index - upgrades} />}
          </Card>
        ))}
      </div>
      {advice && <Notice>{advice}</Notice>}
    </>
  );
}

function Plans({ id }: TeamSummary): ReactNode {
  const returned = useSearch({ from: "/shell/plan" }).checkout === "done";
  const isAwaited = (team: Team): boolean => returned && !isSubscribed(team);
  const poll = (team: Team): number | false => isAwaited(team) && 3000;
  const plans = useGet(rootApi, "/plans");
  return (
    <Loaded query={useGet(rootApi, "/teams/:teamId", { params: { teamId: id }, poll })}>
      {(team) => (
        <>
          {isAwaited(team) && <Notice>Stripe has not confirmed a payment yet. This page changes when it does.</Notice>}
          <Card
            title="Usage"
            actions={<Badge tone="info">{team.planName} plan</Badge>}
            description="A send is one notification to one device. Months begin at midnight UTC, and what is skipped or missed is given back. Storage is what no send pays for: users, reminders, imported devices, rules and scheduled sends."
          >
            <UsageBars usage={team.usage} />
          </Card>
          <Subscription {...team} />
          <Loaded query={plans}>{({ data }) => <Offers plans={data} team={team} />}</Loaded>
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
