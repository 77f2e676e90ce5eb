import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { Webhook } from "standardwebhooks";
import { expect, onTestFinished, test } from "vitest";
import { listen } from "../../packages/sandbox/src/loopback.ts";
import { startTestStack } from "../support/stack.ts";

const WAIT = { timeout: 30_000 };

test("on real queues, Expo's receipt deactivates a token and a webhook tells of it, while another receiver hangs", async () => {
  const received = [];
  const receiver = createServer(async (request, response) => {
    received.push({ path: request.url, headers: request.headers, body: await text(request) });
    if (request.url !== "/hangs") response.end();
  });
  const origin = `http://127.0.0.1:${await listen(receiver, 0)}`;
  const stack = await startTestStack({ vars: { EXTRA_WEBHOOK_ORIGINS: origin, EXPO_RECEIPT_DELAY: "0" } });
  onTestFinished(async () => {
    await stack.stop();
    receiver.closeAllConnections();
    await once(receiver.close(), "close");
  });

  const addWebhook = async (path: string) =>
    (await stack.api("POST", "/webhooks", { url: origin + path, events: ["subscription.deactivated"] })).body;
  const [{ secret }] = [await addWebhook("/answers"), await addWebhook("/hangs")];
  const expoToken = "ExponentPushToken[uninstalled]";
  stack.expo.devices.set(expoToken, { receiptError: "DeviceNotRegistered" });
  const { id } = (await stack.api("POST", "/subscriptions", { expoToken, deviceId: "phone" }, stack.keys.subscribe))
    .body;
  await stack.api("POST", "/notify", { title: "First", body: "b" });

  await expect.poll(() => received.length, WAIT).toBe(2);
  const { headers, body } = received.find(({ path }) => path === "/answers");
  expect(new Webhook(secret).verify(body, headers)).toMatchObject({
    type: "subscription.deactivated",
    data: { id, inactiveReason: "gone" },
  });

  const browser = await stack.subscribe();
  await stack.api("POST", "/notify", { title: "Second", body: "b" });
  await expect.poll(() => browser.messages.length, WAIT).toBe(1);
  expect(stack.expo.accepted).toMatchObject([{ to: expoToken, title: "First" }]);
  const hanging = (await stack.api("GET", "/webhooks")).body.data.find(({ url }) => url.endsWith("/hangs"));
  expect((await stack.api("GET", `/webhooks/${hanging.id}/messages`)).body.data).toMatchObject([
    { status: "pending", attempts: [] },
  ]);
});
