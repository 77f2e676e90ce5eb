import * as OneSignal from "@onesignal/node-onesignal";
import { expect, onTestFinished, test } from "vitest";
import { startTestStack } from "../support/stack.ts";

test("OneSignal's own SDK sends through Shirase, with only its URL and key changed", async () => {
  const stack = await startTestStack();
  onTestFinished(stack.stop);
  const baseServer = new OneSignal.ServerConfiguration(`${stack.url}/api/onesignal`, {});
  const client = new OneSignal.DefaultApi(OneSignal.createConfiguration({ restApiKey: stack.keys.notify, baseServer }));
  const send = (text: string, fields: object) =>
    client.createNotification(
      Object.assign(new OneSignal.Notification(), { app_id: "theirs", contents: { en: text }, ...fields }),
    );
  const [ann, ben] = [await stack.subscribe({ userId: "ann" }), await stack.subscribe({ attributes: { level: 12 } })];

  const toAnn = { include_aliases: { external_id: ["ann"] }, target_channel: "push", idempotency_key: "order-7" };
  const { id } = await send("Yours", toAnn);
  expect((await send("Again", { idempotency_key: "order-7" })).id).toBe(id);
  await send("Level up", { filters: [{ field: "tag", key: "level", relation: ">", value: "9" }] });
  await send("Everyone", { included_segments: ["Total Subscriptions"] });
  const bodies = (device) => device.messages.map(({ text }) => JSON.parse(text).notification.body).sort();
  await expect
    .poll(() => [ann, ben].map(bodies), { timeout: 30_000 })
    .toEqual([
      ["Everyone", "Yours"],
      ["Everyone", "Level up"],
    ]);

  const nobody = await send("Nobody", { include_aliases: { external_id: ["stranger"] }, target_channel: "push" });
  expect(nobody).toMatchObject({ id: "", errors: ["All included players are not subscribed"] });
  await expect(send("Unknown", { included_segments: ["Active Users"] })).rejects.toMatchObject({
    code: 400,
    body: { errors: [expect.stringContaining("Active Users, which does not exist")] },
  });
});
