import { AudienceHealth, Report, ReportQuery, WeeklyReport, WeeklyReportInput } from "@shirase/contract/reports";
import type { App } from "@shirase/core/apps/app";
import { appAs } from "@shirase/core/apps/member-apps";
import { readAccountSettings } from "@shirase/core/control/settings";
import { readAudienceHealth } from "@shirase/core/features/reports/audience-health";
import { readReport } from "@shirase/core/features/reports/report";
import { readWeeklyReport, setWeeklyReport } from "@shirase/core/features/reports/weekly";
import type { Core } from "@shirase/core/platform/core";
import { loginAccess } from "../accounts/member-access.ts";
import { appAccess } from "../http/access.ts";
import type { ApiContext } from "../http/context.ts";
import { type Access, type Route, route } from "../http/route.ts";

interface Owner {
  core: Core;
  app: App;
  memberId: string;
}

/** The report goes to a person, so a key cannot ask for it. */
const ownerAccess: Access<Owner> = {
  kind: "member",
  async authorize(c) {
    const { member } = await loginAccess.authorize(c);
    return { ...(await appAs(c.var.control, member.id, c.req.param("appId") ?? "", "owner")), memberId: member.id };
  },
};

async function showWeeklyReport({ c, core, app, memberId }: Owner & { c: ApiContext }): Promise<WeeklyReport> {
  return { ...(await readWeeklyReport(core, app, memberId)), canSend: Boolean(readAccountSettings(c.env).sender) };
}

export const reportRoutes: Route[] = [
  route(
    appAccess("notify"),
    {
      id: "getReport",
      method: "GET",
      path: "/reports",
      summary: "Get pushes, clicks and conversions by campaign, category or label",
      query: ReportQuery,
      response: Report,
    },
    ({ core, app, query }) => readReport(core, app.id, query),
  ),
  route(
    appAccess("notify"),
    {
      id: "getAudienceHealth",
      method: "GET",
      path: "/reports/audience",
      summary: "See what recent sends cost in devices, and whether a push service throttles the app",
      response: AudienceHealth,
    },
    ({ core, app }) => readAudienceHealth(core, app),
  ),
  route(
    ownerAccess,
    {
      id: "getWeeklyReport",
      method: "GET",
      path: "/apps/:appId/weekly-report",
      summary: "See whether you get the app's weekly report by e-mail",
      response: WeeklyReport,
    },
    showWeeklyReport,
  ),
  route(
    ownerAccess,
    {
      id: "setWeeklyReport",
      method: "PUT",
      path: "/apps/:appId/weekly-report",
      summary: "Ask for the app's weekly report by e-mail, or stop it",
      body: WeeklyReportInput,
      response: WeeklyReport,
    },
    async (input) => {
      await setWeeklyReport(input.core, input.app, input.memberId, input.body.enabled);
      return showWeeklyReport(input);
    },
  ),
];
