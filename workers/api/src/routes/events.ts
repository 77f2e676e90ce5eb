import { KnownNames } from "@shirase/contract/attributes";
import { EventBatch, EventInput, EventsAccepted, TrackedEvent } from "@shirase/contract/events";
import { PageQuery, pageOf } from "@shirase/contract/fields";
import { verifyUserToken } from "@shirase/core/apps/identity";
import { listEvents } from "@shirase/core/audience/events/history";
import { devicePerson, type Reporter, userPerson } from "@shirase/core/audience/events/people";
import { trackEvents } from "@shirase/core/audience/events/track";
import { readKnownNames } from "@shirase/core/audience/known-names";
import { findSubscription } from "@shirase/core/audience/subscriptions";
import { type AppCaller, appAccess } from "../http/access.ts";
import type { ApiContext } from "../http/context.ts";
import { type Route, route } from "../http/route.ts";
import { namedUserAccess } from "../http/user-route.ts";

async function reporterOf({ c, core, app, trusted }: AppCaller & { c: ApiContext }): Promise<Reporter> {
  const token = trusted ? undefined : c.req.header("Shirase-User");
  return { trusted, userId: token ? await verifyUserToken(core, app, token) : undefined };
}

export const eventRoutes: Route[] = [
  route(
    appAccess("subscribe_only"),
    {
      id: "trackEvent",
      method: "POST",
      path: "/events",
      summary: "Report something that a user or a device did",
      body: EventInput,
      response: EventsAccepted,
      statuses: [202],
    },
    async (input) => trackEvents(input.core, input.app, await reporterOf(input), [{ ...input.body, at: "" }]),
  ),
  route(
    appAccess("subscribe_only"),
    {
      id: "trackEvents",
      method: "POST",
      path: "/events/batch",
      summary: "Report up to 1,000 events, of which all are stored or none",
      body: EventBatch,
      response: EventsAccepted,
      statuses: [202],
    },
    async (input) => {
      const { events, ...proof } = input.body;
      const reported = events.map((event, index) => ({ ...proof, ...event, at: `events.${index}.` }));
      return trackEvents(input.core, input.app, await reporterOf(input), reported);
    },
  ),
  route(
    namedUserAccess,
    {
      id: "listUserEvents",
      method: "GET",
      path: "/users/:userId/events",
      summary: "List a user's events, newest first",
      query: PageQuery,
      response: pageOf(TrackedEvent),
    },
    ({ core, app, userId, query }) => listEvents(core, app, [userPerson(userId)], query),
  ),
  route(
    appAccess("notify"),
    {
      id: "listSubscriptionEvents",
      method: "GET",
      path: "/subscriptions/:id/events",
      summary: "List the events of a device and of its user, newest first",
      query: PageQuery,
      response: pageOf(TrackedEvent),
    },
    async ({ core, app, params, query }) => {
      const { id, userId } = await findSubscription(core, app, params.id);
      return listEvents(core, app, [devicePerson(id), ...(userId === null ? [] : [userPerson(userId)])], query);
    },
  ),
  route(
    appAccess("notify"),
    {
      id: "listKnownNames",
      method: "GET",
      path: "/attributes",
      summary: "List the names of attributes and events that the app has used",
      response: KnownNames,
    },
    ({ core, app }) => readKnownNames(core, app),
  ),
];
