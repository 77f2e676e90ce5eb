import { LabelsInUse } from "@shirase/contract/labels";
import { DailyQuery, DailyStats, Stats } from "@shirase/contract/stats";
import { readDailyStats, readStats } from "@shirase/core/apps/stats";
import { listLabels } from "@shirase/core/lifecycle/labels";
import { appAccess } from "../http/access.ts";
import { type Route, route } from "../http/route.ts";

export const statsRoutes: Route[] = [
  route(
    appAccess("notify"),
    { id: "getStats", method: "GET", path: "/stats", summary: "Get totals and the use of the plan", response: Stats },
    ({ core, app }) => readStats(core, app),
  ),
  route(
    appAccess("notify"),
    {
      id: "getDailyStats",
      method: "GET",
      path: "/stats/daily",
      summary: "Get counts for each day",
      query: DailyQuery,
      response: DailyStats,
    },
    ({ core, app, query }) => readDailyStats(core, app, query.days),
  ),
  route(
    appAccess("notify"),
    {
      id: "listLabels",
      method: "GET",
      path: "/labels",
      summary: "List the tags, topics and categories in use",
      response: LabelsInUse,
    },
    ({ core, app }) => listLabels(core, app.id),
  ),
];
