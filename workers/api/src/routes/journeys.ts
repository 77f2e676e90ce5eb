import { Name, PageQuery, pageOf, UserId } from "@shirase/contract/fields";
import {
  Journey,
  JourneyChange,
  JourneyDeletion,
  JourneyInput,
  JourneyRun,
  JourneySummary,
  JourneyTest,
  JourneyTested,
} from "@shirase/contract/journeys";
import { devicePerson, userPerson } from "@shirase/core/audience/events/people";
import { findSubscription } from "@shirase/core/audience/subscriptions";
import { getJourney, listJourneys } from "@shirase/core/features/journeys/journeys";
import { listRuns } from "@shirase/core/features/journeys/runs";
import { changeJourney, deleteJourney, putJourney } from "@shirase/core/features/journeys/save-journeys";
import { testJourney } from "@shirase/core/features/journeys/test-run";
import { z } from "zod";
import { appAccess } from "../http/access.ts";
import { type Route, route } from "../http/route.ts";

const [path, params] = ["/journeys/:label", z.object({ label: Name })] as const;
const notify = appAccess("notify");

export const journeyRoutes: Route[] = [
  route(
    notify,
    {
      id: "listJourneys",
      method: "GET",
      path: "/journeys",
      summary: "List journeys",
      query: PageQuery,
      response: pageOf(JourneySummary),
    },
    ({ core, app, query }) => listJourneys(core, app, query),
  ),
  route(
    notify,
    {
      id: "getJourney",
      method: "GET",
      path,
      summary: "Get a journey, with counts for each step",
      params,
      response: Journey,
    },
    ({ core, app, params }) => getJourney(core, app, params.label),
  ),
  route(
    notify,
    {
      id: "putJourney",
      method: "PUT",
      path,
      summary: "Set the pushes that follow an event or a first subscription",
      params,
      body: JourneyInput,
      response: Journey,
    },
    ({ core, app, params, body }) => putJourney(core, app, params.label, body),
  ),
  route(
    notify,
    {
      id: "changeJourney",
      method: "PATCH",
      path,
      summary: "Enable or disable a journey, or stop those who are in it",
      whileSuspended: z.object({ enabled: z.literal(false).optional() }),
      params,
      body: JourneyChange,
      response: Journey,
    },
    ({ core, app, params, body }) => changeJourney(core, app, params.label, body),
  ),
  route(
    notify,
    { id: "deleteJourney", method: "DELETE", path, summary: "Delete a journey", params, query: JourneyDeletion },
    ({ core, app, params, query }) => deleteJourney(core, app, params.label, query.running),
  ),
  route(
    notify,
    {
      id: "testJourney",
      method: "POST",
      path: "/journeys/:label/test",
      summary: "Take one person through a journey now, without its waits",
      params,
      body: JourneyTest,
      response: JourneyTested,
      statuses: [202],
    },
    ({ core, app, params, body }) => testJourney(core, app, params.label, body),
  ),
  route(
    notify,
    {
      id: "listUserJourneys",
      method: "GET",
      path: "/users/:userId/journeys",
      summary: "List a user's runs, and where each stands",
      params: z.object({ userId: UserId }),
      query: PageQuery,
      response: pageOf(JourneyRun),
    },
    ({ core, app, params, query }) => listRuns(core, app, [userPerson(params.userId)], query),
  ),
  route(
    notify,
    {
      id: "listSubscriptionJourneys",
      method: "GET",
      path: "/subscriptions/:id/journeys",
      summary: "List a device's own runs, and where each stands",
      query: PageQuery,
      response: pageOf(JourneyRun),
    },
    async ({ core, app, params, query }) => {
      const { id } = await findSubscription(core, app, params.id);
      return listRuns(core, app, [devicePerson(id)], query);
    },
  ),
];
