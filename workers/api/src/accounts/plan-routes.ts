import { OperatorPlan, Plan, PlanInput, PlanLabel } from "@shirase/contract/billing";
import { pageOf } from "@shirase/contract/fields";
import { syncTeams } from "@shirase/core/apps/team-state";
import {
  deletePlan,
  findPlan,
  noSuchPlan,
  putPlan,
  readPlans,
  toOperatorPlan,
  toPlan,
} from "@shirase/core/control/plans";
import { readAccountSettings } from "@shirase/core/control/settings";
import { z } from "zod";
import { openAccess } from "../http/access.ts";
import type { ApiContext } from "../http/context.ts";
import { type Route, route } from "../http/route.ts";
import { operatorAccess } from "./member-access.ts";

const takesPayment = (c: ApiContext): boolean => readAccountSettings(c.env).stripe !== undefined;

export const planRoutes: Route[] = [
  route(
    openAccess,
    { id: "listPlans", method: "GET", path: "/plans", summary: "List the public plans", response: pageOf(Plan) },
    async ({ c, control }) => ({
      data: (await readPlans(control)).filter((plan) => plan.public).map((plan) => toPlan(plan, takesPayment(c))),
      nextCursor: null,
    }),
  ),
  route(
    operatorAccess,
    {
      id: "listAllPlans",
      method: "GET",
      path: "/operator/plans",
      summary: "List every plan",
      response: pageOf(OperatorPlan),
    },
    async ({ c, control }) => ({
      data: (await readPlans(control)).map((plan) => toOperatorPlan(plan, takesPayment(c))),
      nextCursor: null,
    }),
  ),
  route(
    operatorAccess,
    { id: "getPlan", method: "GET", path: "/operator/plans/:label", summary: "Read a plan", response: OperatorPlan },
    async ({ c, control, params }) => {
      const plan = await findPlan(control, params.label);
      if (!plan) throw noSuchPlan();
      return toOperatorPlan(plan, takesPayment(c));
    },
  ),
  route(
    operatorAccess,
    {
      id: "putPlan",
      method: "PUT",
      path: "/operator/plans/:label",
      summary: "Create or replace a plan",
      params: z.object({ label: PlanLabel }),
      body: PlanInput,
      response: OperatorPlan,
    },
    async ({ c, control, params, body }) => {
      const plan = await putPlan(control, params.label, body);
      await syncTeams(control);
      return toOperatorPlan(plan, takesPayment(c));
    },
  ),
  route(
    operatorAccess,
    { id: "deletePlan", method: "DELETE", path: "/operator/plans/:label", summary: "Delete a plan that no team is on" },
    ({ control, params }) => deletePlan(control, params.label),
  ),
];
