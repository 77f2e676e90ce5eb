import type { OperatorTeam, ResetLink } from "@shirase/contract/accounts";
import { useSearch } from "@tanstack/react-router";
import { type ReactNode, useState } from "react";
import { rootApi } from "../../api/client.ts";
import { useGet, usePages } from "../../api/queries.ts";
import { Button } from "../../components/button.tsx";
import { CopyBlock } from "../../components/copy.tsx";
import { DialogButton } from "../../components/dialog.tsx";
import { Checkbox, SelectField, TextField } from "../../components/fields.tsx";
import { TextFilter } from "../../components/filters.tsx";
import { Form, type Values } from "../../components/form.tsx";
import { Badge, Card, Page, Time } from "../../components/page.tsx";
import { Empty, Loaded, Notice } from "../../components/states.tsx";
import { type Column, PagedTable } from "../../components/table.tsx";
import { useMember } from "../../current-member.ts";
import { formatNumber } from "../../format.ts";
import { Databases, MoveTeam, pollMoves, TeamDatabase } from "./databases.tsx";
import { FindTeam } from "./find-team.tsx";
import { editLimits, LimitFields, readLimits } from "./limit-fields.tsx";
import { OperatorPlans } from "./operator-plans.tsx";
import { OperatorSite } from "./operator-site.tsx";
import { TeamSends } from "./team-sends.tsx";

async function saveTeam(teamId: string, values: Values): Promise<OperatorTeam> {
  const body = values.changes((fields) => ({
    plan: fields.text("plan"),
    planSetByOperator: fields.checked("followStripe") ? (false as const) : undefined,
    limitOverrides: readLimits(fields, "limitOverrides"),
    suspended: fields.checked("suspended"),
    suspensionReason: fields.optional("suspensionReason") ?? null,
  }));
  if (body.limitOverrides) {
    const { data } = await rootApi.get("/operator/teams", { query: { search: teamId } });
    const current = data.find(({ id }) => id === teamId)?.limitOverrides;
    if (current) body.limitOverrides = editLimits(current, values, "limitOverrides");
  }
  return rootApi.patch("/operator/teams/:teamId", { params: { teamId }, body });
}

function nameOf(label: string, plans: { label: string; name: string }[] = []): string {
  return plans.find((plan) => plan.label === label)?.name ?? label;
}

function PlanName({ plan }: OperatorTeam): ReactNode {
  return nameOf(plan, useGet(rootApi, "/operator/plans").data?.data);
}

function Manage({
  id,
  name,
  plan,
  planSetByOperator,
  limitOverrides,
  suspended,
  suspensionReason,
}: OperatorTeam): ReactNode {
  const plans = useGet(rootApi, "/operator/plans").data?.data ?? [{ label: plan, name: plan }];
  const save = (values: Values): Promise<OperatorTeam> => saveTeam(id, values);
  const done = (team: OperatorTeam): string =>
    `Saved. ${team.name} is on the ${nameOf(team.plan, plans)} plan${team.suspended ? ", and suspended" : ""}.`;
  return (
    <DialogButton label="Manage" opener="quiet" title={name} submit="Save" editing done={done} onSubmit={save}>
      <SelectField
        label="Plan"
        name="plan"
        options={Object.fromEntries(plans.map(({ label, name }) => [label, name]))}
        defaultValue={plan}
      />
      {planSetByOperator && plans.some((each) => "purchasable" in each && each.purchasable) && (
        <Checkbox
          label="Follow its subscription again"
          name="followStripe"
          hint="A plan that you set stays, whatever the team pays for."
        />
      )}
      <details open={Object.keys(limitOverrides).length > 0}>
        <summary>Limits of its own</summary>
        <LimitFields name="limitOverrides" limits={limitOverrides} hint="Left empty, the plan's holds." />
      </details>
      <Checkbox
        label="Suspended"
        name="suspended"
        defaultChecked={suspended}
        hint="It cannot send. Its data is kept."
      />
      <TextField
        label="Reason"
        name="suspensionReason"
        optional
        defaultValue={suspensionReason}
        hint="While it is suspended, the team sees this in the dashboard and in the API's errors."
      />
    </DialogButton>
  );
}

function used(meter: "apps" | "subscribers" | "sends"): (team: OperatorTeam) => string {
  return ({ usage, unreachable }) => (unreachable ? "–" : formatNumber(usage[meter].used));
}

const columnsWith = (showSends: (team: OperatorTeam) => void): Column<OperatorTeam>[] => [
  {
    header: "Team",
    kind: "main",
    cell: ({ name, owners, suspended }) => (
      <>
        <strong>{name}</strong> {suspended && <Badge tone="bad">Suspended</Badge>}
        <small>{owners.join(", ")}</small>
      </>
    ),
  },
  { header: "Plan", cell: (team) => <PlanName {...team} /> },
  { header: "Database", cell: (team) => <TeamDatabase {...team} /> },
  { header: "Apps", kind: "number", cell: used("apps") },
  { header: "Subscribers", kind: "number", cell: used("subscribers") },
  { header: "Sends this month", kind: "number", cell: used("sends") },
  { header: "Created", kind: "number", cell: ({ createdAt }) => <Time at={createdAt} /> },
  {
    header: "Actions",
    kind: "actions",
    cell: (team) => (
      <>
        <Button variant="quiet" onClick={() => showSends(team)}>
          Sends
        </Button>
        <MoveTeam {...team} />
        <Manage {...team} />
      </>
    ),
  },
];

function Teams(): ReactNode {
  const { search } = useSearch({ from: "/shell/operator" });
  const pages = usePages(rootApi, "/operator/teams", { query: { search }, poll: pollMoves });
  const [inspected, setInspected] = useState<OperatorTeam>();
  const places = pages.query.data?.data.flatMap(({ id, database, move }) => (move ? `${id} ${database}` : []));
  return (
    <>
      <Card title="Teams" actions={<TextFilter name="search" label="Name, address or id" />}>
        <PagedTable
          label="Teams"
          pages={pages}
          columns={columnsWith(setInspected)}
          rowKey={({ id }) => id}
          empty={<Empty title="No team matches" />}
        />
      </Card>
      {inspected && <TeamSends team={inspected} onClose={() => setInspected(undefined)} />}
      <FindTeam />
      <Databases places={places?.join() ?? ""} />
    </>
  );
}

function SignUp(): ReactNode {
  const save = (values: Values): Promise<unknown> =>
    rootApi.patch("/operator/settings", {
      body: values.changes(({ checked }) => ({
        signUpOpen: checked("signUpOpen"),
        requireVerifiedEmail: checked("requireVerifiedEmail"),
      })),
    });
  return (
    <Card title="Sign-up">
      <Loaded query={useGet(rootApi, "/operator/settings")}>
        {({ signUpOpen, requireVerifiedEmail }) => (
          <Form submit="Save" variant="plain" editing done="Saved" onSubmit={save}>
            <Checkbox
              label="Anyone may sign up"
              name="signUpOpen"
              defaultChecked={signUpOpen}
              hint="Invitations work either way."
            />
            <Checkbox
              label="Require a verified address"
              name="requireVerifiedEmail"
              defaultChecked={requireVerifiedEmail}
              hint="Needs e-mail to be set up."
            />
          </Form>
        )}
      </Loaded>
    </Card>
  );
}

function ResetLinks(): ReactNode {
  const [link, setLink] = useState<ResetLink>();
  const make = async (values: Values): Promise<void> => {
    setLink(undefined);
    setLink(
      await rootApi.post("/operator/reset-links", {
        body: { email: values.text("email"), turnOffTwoFactor: values.checked("turnOffTwoFactor") },
      }),
    );
  };
  return (
    <Card title="Password reset link" description="For a member whom no e-mail reaches.">
      <Form submit="Make a link" variant="plain" onSubmit={make}>
        <TextField label="Member's address" name="email" type="email" />
        <Checkbox
          label="Also turn off their two-factor login"
          name="turnOffTwoFactor"
          hint="Only once you are sure who is asking."
        />
      </Form>
      {link && <CopyBlock label="the reset link" text={link.url} />}
    </Card>
  );
}

export function OperatorPage(): ReactNode {
  const { operator } = useMember().account;
  return (
    <Page title="Operator">
      {operator ? (
        <>
          <Teams />
          <OperatorPlans />
          <OperatorSite />
          <div className="columns">
            <SignUp />
            <ResetLinks />
          </div>
        </>
      ) : (
        <Notice>This page is for the operator of this service.</Notice>
      )}
    </Page>
  );
}
