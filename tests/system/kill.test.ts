import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { freePort, portOf } from "../../packages/sandbox/src/loopback.ts";
import { startPushService } from "../../packages/sandbox/src/push-service/service.ts";
import { bearer, call } from "../../packages/sandbox/src/stack/http.ts";
import { npmStart } from "../support/npm-start.ts";

const BATCH = 500;
const DEVICES = 1200;
/** One batch is recorded, one is half sent and one is still a message in a queue that dies with the stack. */
const KILL_AT = 750;
const PATIENCE = { timeout: 120_000, interval: 250 };

test("SIGKILL in the middle of a broadcast loses nothing and repeats at most one batch", async () => {
  const data = mkdtempSync(join(tmpdir(), "shirase-kill-"));
  onTestFinished(() => rmSync(data, { recursive: true, force: true }));
  const outside = await startPushService();
  onTestFinished(outside.stop);

  async function start() {
    const vars = [`EXTRA_PUSH_ORIGINS=${outside.url}`, "STALL_AFTER=4", "SEND_TIMEOUT=3", "RETRY_DELAYS=1,1,1"];
    const run = npmStart(
      "--json",
      "--port",
      "0",
      "--data",
      data,
      "--tick",
      "0.5",
      ...vars.flatMap((each) => ["--var", each]),
    );
    onTestFinished(() => run.signal("SIGKILL"));
    const { url, keys } = JSON.parse((await run.printed(/^.*\n/))[0]);
    const api = async (method, path, body) =>
      (await call(method, `${url}/api/v1${path}`, bearer(keys.full), body)).body;
    return { run, port: portOf(url), api };
  }

  const first = await start();
  const { publicKey } = await first.api("GET", "/vapid-public-key");
  const devices = Array.from({ length: DEVICES }, () => outside.addDevice(publicKey));
  for (const part of [devices.slice(0, 1000), devices.slice(1000)])
    await first.api("POST", "/subscriptions/import", { subscriptions: part.map(({ subscription }) => subscription) });
  let received = 0;
  // npm, Node and workerd are one process group, so all die at once and none can tidy up.
  for (const device of devices) device.onMessage(() => ++received === KILL_AT && first.run.signal("SIGKILL"));
  const { id } = await first.api("POST", "/notify", { title: "Kept", body: "Across a crash" });
  await first.run.ended;
  await expect.poll(() => freePort(first.port), PATIENCE).toBe(first.port);
  expect(received).toBeGreaterThanOrEqual(KILL_AT);
  expect(received).toBeLessThan(DEVICES);

  const { api } = await start();
  await expect.poll(async () => (await api("GET", `/notifications/${id}`)).status, PATIENCE).toBe("done");

  expect((await api("GET", `/notifications/${id}`)).counts).toMatchObject({ targeted: DEVICES, sent: DEVICES });
  expect(await api("GET", "/stats")).toMatchObject({ totalSent: DEVICES, monthlySent: DEVICES });
  expect(devices.filter(({ messages }) => messages.length === 0)).toEqual([]);
  expect(received - DEVICES).toBeGreaterThan(0);
  expect(received - DEVICES).toBeLessThanOrEqual(BATCH);
  const tags = devices.flatMap(({ messages }) => messages.map(({ text }) => JSON.parse(text).notification.tag));
  expect(new Set(tags)).toEqual(new Set([id]));
}, 300_000);
