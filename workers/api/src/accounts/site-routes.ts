import { Site, SiteChange } from "@shirase/contract/site";
import { changeSite, readSite } from "@shirase/core/control/operator-settings";
import { openAccess } from "../http/access.ts";
import { type Route, route } from "../http/route.ts";
import { operatorAccess } from "./member-access.ts";

export const siteRoutes: Route[] = [
  route(
    openAccess,
    { id: "getSite", method: "GET", path: "/site", summary: "The service's name, logo and links", response: Site },
    ({ control }) => readSite(control),
  ),
  route(
    operatorAccess,
    {
      id: "changeSite",
      method: "PATCH",
      path: "/operator/site",
      summary: "Name the service, and turn its public site on or off",
      body: SiteChange,
      response: Site,
    },
    ({ control, body }) => changeSite(control, body),
  ),
];
