import { followInbox } from "./inbox.ts";
import { followClick, showPush } from "./notification.ts";
import { renewSubscription } from "./renewal.ts";

declare const self: ServiceWorkerGlobalScope;

self.addEventListener("push", (event) => event.waitUntil(showPush(event)));
self.addEventListener("notificationclick", (event) => event.waitUntil(followClick(event)));
self.addEventListener(
  "message",
  (event) => event.data?.shiraseInbox && event.waitUntil(followInbox(event.data.shiraseInbox)),
);
self.addEventListener("pushsubscriptionchange", (event) => event.waitUntil(renewSubscription()));
