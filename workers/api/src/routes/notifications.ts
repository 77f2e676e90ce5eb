import { pageOf } from "@shirase/contract/fields";
import {
  Canceled,
  Delivery,
  DeliveryQuery,
  Notification,
  NotificationChange,
  NotificationQuery,
  Receipt,
  SkipReasons,
} from "@shirase/contract/notifications";
import { NotificationDetail } from "@shirase/contract/notify";
import { CancelByKey, CanceledByKey } from "@shirase/contract/restraint";
import { nameActors } from "@shirase/core/apps/actors";
import { cancelNotification, changeNotification } from "@shirase/core/delivery/log/change-notification";
import { listDeliveries } from "@shirase/core/delivery/log/delivery-log";
import { getNotification, listNotifications } from "@shirase/core/delivery/log/notifications";
import { countSkipReasons } from "@shirase/core/delivery/log/skip-reasons";
import { acceptReceipt } from "@shirase/core/delivery/store/receipt-token";
import { cancelByKey } from "@shirase/core/features/replace-keys/take-keys";
import { appAccess, openAccess } from "../http/access.ts";
import { type Route, route } from "../http/route.ts";

export const notificationRoutes: Route[] = [
  route(
    appAccess("notify"),
    {
      id: "listNotifications",
      method: "GET",
      path: "/notifications",
      summary: "List notifications, newest first",
      query: NotificationQuery,
      response: pageOf(Notification),
    },
    ({ core, app, query }) => listNotifications(core, app, query),
  ),
  route(
    appAccess("notify"),
    {
      id: "getNotification",
      method: "GET",
      path: "/notifications/:id",
      summary: "Get a notification's status, counts and payload",
      response: NotificationDetail,
    },
    async ({ control, core, app, params }) => {
      const notification = await getNotification(core, app, params.id);
      // A key is not told the addresses of the team's members.
      if (core.actor.type === "key" || !notification.sentBy) return notification;
      const [sentBy = null] = await nameActors(control, core, [notification.sentBy]);
      return { ...notification, sentBy };
    },
  ),
  route(
    appAccess("notify"),
    {
      id: "changeNotification",
      method: "PATCH",
      path: "/notifications/:id",
      summary: "Change the text or time of a scheduled send",
      body: NotificationChange,
      response: NotificationDetail,
    },
    ({ core, app, params, body }) => changeNotification(core, app, params.id, body),
  ),
  route(
    appAccess("notify"),
    {
      id: "listDeliveries",
      method: "GET",
      path: "/notifications/:id/deliveries",
      summary: "See what became of a notification on each device",
      query: DeliveryQuery,
      response: pageOf(Delivery),
    },
    ({ core, app, params, query }) => listDeliveries(core, app, params.id, query),
  ),
  route(
    appAccess("notify"),
    {
      id: "countSkipReasons",
      method: "GET",
      path: "/notifications/:id/skipped",
      summary: "Count a notification's skipped deliveries by reason",
      response: SkipReasons,
    },
    ({ core, app, params }) => countSkipReasons(core, app, params.id),
  ),
  route(
    appAccess("notify"),
    {
      id: "cancelNotification",
      method: "POST",
      path: "/notifications/:id/cancel",
      summary: "Stop whatever is not yet sent",
      whileSuspended: true,
      response: Canceled,
    },
    ({ core, app, params }) => cancelNotification(core, app, params.id),
  ),
  route(
    appAccess("notify"),
    {
      id: "cancelByKey",
      method: "POST",
      path: "/notifications/cancel",
      summary: "Stop whatever waits under a replace key",
      whileSuspended: true,
      body: CancelByKey,
      response: CanceledByKey,
    },
    ({ core, app, body }) => cancelByKey(core, app, body),
  ),
  route(
    openAccess,
    {
      id: "reportReceipt",
      method: "POST",
      path: "/receipts",
      summary: "Report that a push was displayed or clicked. Its receipt is the credential",
      body: Receipt,
    },
    ({ control, body }) => acceptReceipt(control, body),
  ),
];
