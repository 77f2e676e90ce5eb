import type { OperatorPlan, PlanInput } from "@shirase/contract/billing";
import { currencyDigits, describeLimits, describePrice } from "@shirase/contract/plan-wording";
import { isBuiltIn } from "@shirase/contract/plans";
import type { ReactNode } from "react";
import { ApiError, rootApi } from "../../api/client.ts";
import { useGet } from "../../api/queries.ts";
import { DialogButton } from "../../components/dialog.tsx";
import { Checkbox, SelectField, TextField } from "../../components/fields.tsx";
import type { Fields, Values } from "../../components/form.tsx";
import { Badge, Card } from "../../components/page.tsx";
import { Loaded } from "../../components/states.tsx";
import { type Column, Table } from "../../components/table.tsx";
import { editLimits, LimitFields, readLimits } from "./limit-fields.tsx";

function readPrice({ text }: Fields): PlanInput["price"] {
  if (text("price.amount") === "") return undefined;
  const currency = text("price.currency").toUpperCase();
  const interval = text("price.interval") === "year" ? "year" : "month";
  // Only the error of floating point is rounded away. Half a yen is for the API to refuse.
  const amount = Number((Number(text("price.amount")) * 10 ** currencyDigits(currency)).toFixed(4));
  return { amount, currency, interval };
}

function readPlan(fields: Fields): PlanInput {
  return {
    name: fields.text("name"),
    limits: readLimits(fields, "limits") as PlanInput["limits"],
    public: fields.checked("public"),
    price: readPrice(fields),
    stripePriceId: fields.optional("stripePriceId"),
  };
}

function PlanFields({ plan }: { plan?: OperatorPlan }): ReactNode {
  const price = plan?.price;
  return (
    <>
      <TextField label="Name" name="name" defaultValue={plan?.name} />
      <LimitFields name="limits" limits={plan?.limits ?? {}} hint="Left empty, storage follows the subscribers." />
      <div className="columns">
        <TextField
          label="Price"
          name="price.amount"
          type="number"
          step="any"
          optional
          defaultValue={price ? price.amount / 10 ** currencyDigits(price.currency) : ""}
        />
        <TextField label="Currency" name="price.currency" defaultValue={price?.currency ?? "USD"} />
        <SelectField
          label="For each"
          name="price.interval"
          options={{ month: "Month", year: "Year" }}
          defaultValue={price?.interval}
        />
      </div>
      <TextField
        label="Stripe price id"
        name="stripePriceId"
        optional
        defaultValue={plan?.stripePriceId ?? ""}
        hint="Stripe charges this price. The amount above is only shown."
      />
      <Checkbox
        label="Public"
        name="public"
        defaultChecked={plan?.public ?? true}
        hint="Customers see it, and can choose it."
      />
    </>
  );
}

function EditPlan(plan: OperatorPlan): ReactNode {
  const params = { label: plan.label };
  // The route takes a whole plan, so the edits go onto the plan as it is now, not as this page last saw it.
  async function save(values: Values): Promise<unknown> {
    const {
      name,
      limits,
      price,
      stripePriceId,
      public: shown,
    } = await rootApi.get("/operator/plans/:label", { params });
    const current = {
      name,
      public: shown,
      price: price ?? undefined,
      stripePriceId: stripePriceId ?? undefined,
    };
    const body = { ...current, ...values.changes(readPlan), limits: editLimits(limits, values, "limits") };
    return rootApi.put("/operator/plans/:label", { params, body });
  }
  return (
    <DialogButton
      label="Edit"
      opener="quiet"
      title={`Edit ${plan.label}`}
      submit="Save"
      editing
      done="Saved"
      onSubmit={save}
    >
      <PlanFields plan={plan} />
    </DialogButton>
  );
}

function NewPlan({ taken }: { taken: string[] }): ReactNode {
  function save(values: Values): Promise<unknown> {
    const label = values.text("label");
    const message = label === "" ? "is required" : taken.includes(label) ? "is that of another plan" : undefined;
    if (message) throw new ApiError(400, `label ${message}`, { issues: [{ path: "label", message }] });
    return rootApi.put("/operator/plans/:label", { params: { label }, body: readPlan(values) });
  }
  return (
    <DialogButton label="New plan" title="New plan" submit="Create the plan" done="Created" onSubmit={save}>
      <TextField label="Label" name="label" hint="Such as team. It cannot be changed." />
      <PlanFields />
    </DialogButton>
  );
}

const COLUMNS: Column<OperatorPlan>[] = [
  {
    header: "Plan",
    kind: "main",
    cell: (plan) => (
      <>
        <strong>{plan.name}</strong> <code>{plan.label}</code> {!plan.public && <Badge tone="info">Hidden</Badge>}
        <small>{describeLimits(plan.limits).slice(0, 3).join(" · ")}</small>
      </>
    ),
  },
  { header: "Price", cell: ({ price }) => (price ? describePrice(price) : "–") },
  {
    header: "Actions",
    kind: "actions",
    cell: (plan) => (
      <>
        {!isBuiltIn(plan.label) && (
          <DialogButton
            label="Delete"
            opener="quiet"
            title={`Delete the plan ${plan.name}?`}
            submit="Delete it"
            variant="danger"
            done="Deleted"
            onSubmit={() => rootApi.delete("/operator/plans/:label", { params: { label: plan.label } })}
          />
        )}
        <EditPlan {...plan} />
      </>
    ),
  },
];

export function OperatorPlans(): ReactNode {
  const plans = useGet(rootApi, "/operator/plans");
  return (
    <Card title="Plans" actions={plans.data && <NewPlan taken={plans.data.data.map(({ label }) => label)} />}>
      <Loaded query={plans}>
        {({ data }) => <Table label="Plans" rows={data} columns={COLUMNS} rowKey={({ label }) => label} />}
      </Loaded>
    </Card>
  );
}
