import { PageQuery, pageOf } from "@shirase/contract/fields";
import { ImportResult } from "@shirase/contract/imports";
import { LIMITS } from "@shirase/contract/limits";
import { TracedDelivery } from "@shirase/contract/notifications";
import { Removal, Removed } from "@shirase/contract/removals";
import {
  ListedSubscription,
  Registration,
  Subscription,
  SubscriptionEdit,
  SubscriptionImport,
  SubscriptionInput,
  SubscriptionQuery,
  Unsubscribe,
  VapidPublicKey,
} from "@shirase/contract/subscriptions";
import { readVapidPublicKey } from "@shirase/core/apps/vapid-keys";
import { editSubscription } from "@shirase/core/audience/edit-subscription";
import { listSubscriptions } from "@shirase/core/audience/list-subscriptions";
import { importSubscriptions, register, unsubscribe } from "@shirase/core/audience/register";
import { removeSubscriptions } from "@shirase/core/audience/remove-subscriptions";
import { findSubscription, removeSubscription, toSubscription } from "@shirase/core/audience/subscriptions";
import { traceSubscription } from "@shirase/core/delivery/log/delivery-log";
import { eraseSubscription } from "@shirase/core/lifecycle/erase/erase-devices";
import { z } from "zod";
import { appAccess } from "../http/access.ts";
import { countryOf } from "../http/country.ts";
import { type Route, route } from "../http/route.ts";

/** What a person chooses on their device, which a suspension must not stand in the way of. */
const choosing = z
  .custom<SubscriptionInput>()
  .refine(({ preferences, topics, userToken, userId, tags, attributes }) => {
    const chosen = [preferences, topics, userToken, userId].some((field) => field !== undefined);
    return chosen && !userId && !tags && !attributes;
  });

export const subscriptionRoutes: Route[] = [
  route(
    appAccess("subscribe_only"),
    {
      id: "getVapidPublicKey",
      method: "GET",
      path: "/vapid-public-key",
      summary: "Get the key that browsers subscribe with",
      response: VapidPublicKey,
    },
    ({ core, app }) => readVapidPublicKey(core, app),
  ),
  route(
    appAccess("subscribe_only"),
    {
      id: "subscribe",
      method: "POST",
      path: "/subscriptions",
      summary: "Register a device, or update a known one",
      whileSuspended: choosing,
      body: SubscriptionInput,
      response: Registration,
      statuses: [200, 201],
    },
    async ({ c, core, app, trusted, body }) => {
      const { created, registration } = await register(core, app, trusted, body, countryOf(c));
      if (created) c.status(201);
      return registration;
    },
  ),
  route(
    appAccess("subscribe_only"),
    {
      id: "unsubscribe",
      method: "DELETE",
      path: "/subscriptions",
      summary: "Unsubscribe a device by its address",
      body: Unsubscribe,
    },
    ({ core, app, trusted, body }) => unsubscribe(core, app, trusted, body),
  ),
  route(
    appAccess("full"),
    {
      id: "listSubscriptions",
      method: "GET",
      path: "/subscriptions",
      summary: "List subscriptions, newest first",
      query: SubscriptionQuery,
      response: pageOf(ListedSubscription),
    },
    ({ core, app, query }) => listSubscriptions(core, app, query),
  ),
  route(
    appAccess("full"),
    {
      id: "importSubscriptions",
      method: "POST",
      path: "/subscriptions/import",
      summary: "Import up to 1,000 subscriptions",
      body: SubscriptionImport,
      maxBytes: LIMITS.importRequestBytes,
      response: ImportResult,
    },
    ({ core, app, body }) => importSubscriptions(core, app, body.subscriptions, body.dryRun),
  ),
  route(
    appAccess("full"),
    {
      id: "getSubscription",
      method: "GET",
      path: "/subscriptions/:id",
      summary: "Get a subscription",
      response: Subscription,
    },
    async ({ core, app, params }) => toSubscription(await findSubscription(core, app, params.id)),
  ),
  route(
    appAccess("full"),
    {
      id: "editSubscription",
      method: "PATCH",
      path: "/subscriptions/:id",
      summary: "Change a device's attributes, tags, topics or preferences",
      whileSuspended: z.strictObject({ preferences: z.looseObject({}) }),
      body: SubscriptionEdit,
      response: Subscription,
    },
    ({ core, app, params, body }) => editSubscription(core, app, params.id, body),
  ),
  route(
    appAccess("full"),
    {
      id: "deleteSubscription",
      method: "DELETE",
      path: "/subscriptions/:id",
      summary: "Unsubscribe a device by its id",
    },
    ({ core, app, params }) => removeSubscription(core, app, params.id),
  ),
  route(
    appAccess("full"),
    {
      id: "eraseSubscription",
      method: "POST",
      path: "/subscriptions/:id/erase",
      summary: "Erase a device, with what was sent to its endpoint",
      whileSuspended: true,
    },
    ({ core, app, params }) => eraseSubscription(core, app, params.id),
  ),
  route(
    appAccess("full"),
    {
      id: "removeSubscriptions",
      method: "POST",
      path: "/subscriptions/remove",
      summary: "Unsubscribe every device in an audience",
      whileSuspended: true,
      body: Removal,
      response: Removed,
    },
    ({ core, app, body }) => removeSubscriptions(core, app, body),
  ),
  route(
    appAccess("notify"),
    {
      id: "traceSubscription",
      method: "GET",
      path: "/subscriptions/:id/deliveries",
      summary: "See what became of each recent notification on a device",
      query: PageQuery,
      response: pageOf(TracedDelivery),
    },
    ({ core, app, params, query }) => traceSubscription(core, app, params.id, query),
  ),
];
