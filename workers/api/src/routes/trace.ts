import { Trace, TraceQuery } from "@shirase/contract/trace";
import { trace } from "@shirase/core/lifecycle/trace/trace";
import { appAccess } from "../http/access.ts";
import { type Route, route } from "../http/route.ts";

export const traceRoutes: Route[] = [
  route(
    appAccess("notify"),
    {
      id: "trace",
      method: "GET",
      path: "/trace",
      summary: "Find out why a user or a device did or did not get each notification",
      query: TraceQuery,
      response: Trace,
    },
    ({ core, app, query }) => trace(core, app, query),
  ),
];
