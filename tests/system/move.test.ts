import { expect, onTestFinished, test } from "vitest";
import { call } from "../../packages/sandbox/src/stack/http.ts";
import { Shirase } from "../../packages/sdk/src/index.ts";
import { startTestStack } from "../support/stack.ts";

const PATIENCE = { timeout: 90_000, interval: 200 };

test("a team moves while it sends through the SDK, which sees no error, and each push arrives once", async () => {
  const stack = await startTestStack({ databases: 3, vars: { STALL_AFTER: "1" } });
  onTestFinished(stack.stop);
  const operate = (method, path, body) =>
    call(method, `${stack.url}/api/v1/operator${path}`, { Cookie: stack.cookie, Origin: stack.url }, body);
  const team = async () => (await operate("GET", "/teams")).body.data[0];
  const shirase = new Shirase({ url: stack.url, apiKey: stack.keys.full });
  const devices = [await stack.subscribe({ userId: "ana" }), await stack.subscribe()];

  const titles = [];
  async function send() {
    titles.push(`Number ${titles.length}`);
    await shirase.notifications.send({ title: titles.at(-1), body: "On the move" });
  }
  await send();
  expect((await operate("POST", `/teams/${stack.teamId}/move`, { database: 3 })).status).toBe(202);
  do await send();
  while ((await team()).moving);
  await send();

  await expect.poll(async () => (await shirase.stats.get()).totalSent, PATIENCE).toBe(2 * titles.length);
  for (const { messages } of devices) {
    expect(messages.map(({ text }) => JSON.parse(text).notification.title).sort()).toEqual(titles.toSorted());
  }
  await expect.poll(async () => (await team()).move, PATIENCE).toBeUndefined();
  const count = async (database) =>
    (await stack.db(database)).prepare("SELECT count(*) AS n FROM notifications").first("n");
  expect([await count(1), await count(3)]).toEqual([0, titles.length]);
  expect(stack.logs.filter((line) => line.includes('"level":"error"'))).toEqual([]);
}, 240_000);
