import { KeyInput } from "@shirase/contract/apps";
import { Key } from "@shirase/contract/fields";
import { Outcome } from "@shirase/contract/notifications";
import { Notify } from "@shirase/contract/notify";
import { CancelByKey } from "@shirase/contract/restraint";
import { DailyQuery } from "@shirase/contract/stats";
import { z } from "zod";
import { AUDIENCE_TOOLS, UPDATE_DEVICE } from "./audience-tools.ts";
import { FEED_TOOLS } from "./feed-tools.ts";
import { HISTORY_TOOLS } from "./history-tools.ts";
import { INBOX_TOOLS } from "./inbox-tools.ts";
import { JOURNEY_TOOLS } from "./journey-tools.ts";
import { REMINDER_TOOLS } from "./reminder-tools.ts";
import { SEGMENT_TOOLS } from "./segment-tools.ts";
import { TEMPLATE_TOOLS } from "./template-tools.ts";
import { Id, page, READS, type Tool, tool } from "./tool.ts";

export const TOOLS: Tool[] = [
  tool(
    {
      name: "send_notification",
      title: "Send a notification",
      description:
        "Sends a push notification to real people, now or at `sendAt`. It cannot be taken back. With neither `to` nor `endpoint` it goes to every subscriber of the app. Delivery follows the answer: pass its `id` to trace_delivery to see the outcome.",
      scope: "notify",
      annotations: { destructiveHint: true, openWorldHint: true },
      input: Notify.safeExtend({
        idempotencyKey: Key.regex(/^[\x20-\x7e]+$/, "must be printable ASCII")
          .optional()
          .meta({ description: "A repeat with the same key gets the first answer and sends nothing." }),
      }),
    },
    (api, { idempotencyKey, ...body }) =>
      api("POST", "/notify", { body, headers: idempotencyKey ? { "Idempotency-Key": idempotencyKey } : {} }),
  ),
  tool(
    {
      name: "cancel_by_replace_key",
      title: "Cancel by replace key",
      description:
        "Stops every send with this `replaceKey` that is scheduled, held or being retried. Without `userIds` it does so for all users.",
      scope: "notify",
      annotations: { destructiveHint: true, idempotentHint: true, openWorldHint: false },
      input: CancelByKey,
    },
    (api, body) => api("POST", "/notifications/cancel", { body }),
  ),
  tool(
    {
      name: "get_stats",
      title: "Get stats",
      description: "Gives the app's subscribers, its totals of sent and failed pushes, and the use of its plan.",
      scope: "notify",
      annotations: READS,
      input: z.strictObject({
        days: DailyQuery.shape.days
          .unwrap()
          .optional()
          .meta({ description: "Adds `daily`: the counts of this many days, and why pushes were not sent." }),
      }),
    },
    async (api, { days }) => ({
      ...(await api("GET", "/stats")),
      ...(days && { daily: await api("GET", "/stats/daily", { query: { days } }) }),
    }),
  ),
  tool(
    {
      name: "trace_delivery",
      title: "Trace a delivery",
      description:
        "Tells why a notification did or did not arrive, with each device's outcome, reason and fix. With `notificationId` it gives that notification's counts and deliveries, which the other arguments narrow. With only `userId` or `subscriptionId` it gives their recent deliveries. With either of those two, `trace` is the full answer: what holds their pushes back now, and the reason for each notification, also one that left no delivery.",
      scope: "notify",
      annotations: READS,
      input: z
        .strictObject({
          notificationId: Id.optional(),
          userId: Id.optional().meta({ description: "The app's own id for the user." }),
          subscriptionId: Id.optional().meta({ description: "One device." }),
          outcome: Outcome.optional(),
          ...page,
          traceCursor: page.cursor.meta({ description: "The `nextCursor` of `trace`." }),
        })
        .refine(
          (args) => args.notificationId || Boolean(args.userId) !== Boolean(args.subscriptionId),
          "must have notificationId, or one of userId and subscriptionId",
        )
        .refine((args) => args.notificationId || !args.outcome, { path: ["outcome"], message: "needs notificationId" }),
    },
    async (api, { notificationId, traceCursor, ...query }) => {
      const { userId, subscriptionId, limit, cursor } = query;
      const subject = subscriptionId ? { subscriptionId } : userId && { userId };
      const traced = subject && {
        trace: await api("GET", "/trace", { query: { ...subject, notificationId, limit, cursor: traceCursor } }),
      };
      if (notificationId) {
        const path = `/notifications/${encodeURIComponent(notificationId)}`;
        return {
          ...traced,
          notification: await api("GET", path),
          ...(await api("GET", `${path}/deliveries`, { query })),
        };
      }
      const owner = userId
        ? `/users/${encodeURIComponent(userId)}`
        : `/subscriptions/${encodeURIComponent(subscriptionId ?? "")}`;
      return { ...traced, ...(await api("GET", `${owner}/deliveries`, { query: { limit, cursor } })) };
    },
  ),
  ...INBOX_TOOLS,
  ...AUDIENCE_TOOLS,
  ...HISTORY_TOOLS,
  ...SEGMENT_TOOLS,
  ...TEMPLATE_TOOLS,
  ...JOURNEY_TOOLS,
  ...REMINDER_TOOLS,
  ...FEED_TOOLS,
  UPDATE_DEVICE,
  tool(
    {
      name: "list_api_keys",
      title: "List API keys",
      description:
        "Lists the app's API keys with their scopes and last use. Of a secret key it shows only the first characters.",
      scope: "full",
      annotations: READS,
      input: z.strictObject(page),
    },
    (api, query) => api("GET", "/keys", { query }),
  ),
  tool(
    {
      name: "create_api_key",
      title: "Create an API key",
      description:
        "Makes an API key, and shows it this once. `subscribe_only` is safe in a web page, `notify` also sends and reads logs, and `full` also manages the app and its keys.",
      scope: "full",
      annotations: { destructiveHint: false, openWorldHint: false },
      input: KeyInput,
    },
    (api, body) => api("POST", "/keys", { body }),
  ),
  tool(
    {
      name: "delete_api_key",
      title: "Delete an API key",
      description: "Revokes an API key at once and for good. Whatever uses it stops working, this connection included.",
      scope: "full",
      annotations: { destructiveHint: true, idempotentHint: true, openWorldHint: false },
      input: z.strictObject({ id: Id.meta({ description: "The key's `id` from list_api_keys, not the key itself." }) }),
    },
    async (api, { id }) => {
      await api("DELETE", `/keys/${encodeURIComponent(id)}`);
      return { id, deleted: true };
    },
  ),
];
