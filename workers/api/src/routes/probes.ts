import { Probe } from "@shirase/contract/probes";
import { readProbe, startProbe } from "@shirase/core/lifecycle/probe";
import { operatorAccess } from "../accounts/member-access.ts";
import type { ApiContext } from "../http/context.ts";
import { ownAddress } from "../http/rate-limit.ts";
import { type Route, route } from "../http/route.ts";

async function describe(c: ApiContext, id: string): Promise<Probe> {
  return { ...(await readProbe(c.var.control, id)), address: ownAddress(c) };
}

export const probeRoutes: Route[] = [
  route(
    operatorAccess,
    {
      id: "startProbe",
      method: "POST",
      path: "/operator/probes",
      summary: "Send a probe through each queue, each database and cron",
      response: Probe,
      statuses: [202],
    },
    async ({ c, control }) => describe(c, await startProbe(control)),
  ),
  route(
    operatorAccess,
    {
      id: "getProbe",
      method: "GET",
      path: "/operator/probes/:probeId",
      summary: "See how far a probe has come, and each step's time",
      response: Probe,
    },
    ({ c, params }) => describe(c, params.probeId),
  ),
];
