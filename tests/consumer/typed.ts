import { init, type Shirase as Page } from "@shirase/browser";
import "@shirase/browser/worker";
import { type Notification, type Notify, Shirase, type ShiraseError } from "@shirase/sdk";
import { generateVapidKeys, topicFor } from "@shirase/webpush";

const shirase = new Shirase();
const { id } = await shirase.notifications.send({
  title: "a",
  body: "b",
  data: [1],
  locales: { ja: { title: "a", body: "b" } },
});
export const notification: Notification = await shirase.notifications.get(id);
export const unread: number = (await shirase.inbox.list("u1", { limit: 1 })).unread;
export const page: Page = init({ url: "https://push.example.com", key: "pk_1" });
export const publicKey: string = (await generateVapidKeys()).publicKey;
await shirase.notifications.send({ template: "welcome", urgency: "high" });
export const sendAny = (notification: Notify) => shirase.notifications.send(notification);

// @ts-expect-error: the body is missing
await shirase.notifications.send({ title: "a" });
// @ts-expect-error: no such field
await shirase.notifications.send({ title: "a", body: "b", too: { userIds: ["u1"] } });
// @ts-expect-error: no such outcome
for await (const { outcome } of shirase.notifications.deliveries(id)) if (outcome === "lost") break;
// @ts-expect-error: no such code
export const code: ShiraseError["code"] = "OOPS";
// @ts-expect-error: the key is missing
init({ url: "https://push.example.com" });
// @ts-expect-error: it takes text
await topicFor(1);
