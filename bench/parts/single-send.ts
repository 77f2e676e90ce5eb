import { setTimeout } from "node:timers/promises";
import type { App, CreatedKey } from "@shirase/contract/apps";
import { bodyOf, call } from "@shirase/sandbox/stack/http";
import type { Part } from "../rig/bench.ts";
import { subscriptionOf } from "../rig/devices.ts";
import { figure, noted, under } from "../rig/figures.ts";
import type { MeteredStack } from "../rig/metered-stack.ts";
import { median, percentile } from "../rig/samples.ts";
import { CONTENT, sendToEveryone } from "../rig/send.ts";

const IDLE_SAMPLES = 21;
const PAUSE = 50;

/** Gives the new app's key. */
async function addApp({ url, cookie, teamId }: MeteredStack): Promise<string> {
  const asMember = async <Body>(path: string, body: object): Promise<Body> =>
    bodyOf(await call<Body>("POST", `${url}/api/v1${path}`, { Cookie: cookie, Origin: url }, body));
  const { id } = await asMember<App>("/apps", { name: "Another", siteUrl: url, teamId });
  return (await asMember<CreatedKey>(`/apps/${id}/keys`, { name: "Benchmark", scope: "full" })).key;
}

export const singleSend: Part = async (bench) => {
  const audience = await bench.audience(Math.max(5000, bench.scaled(100_000)));
  const { sink, subscribers: device } = audience;
  const key = await addApp(audience);
  const subscription = subscriptionOf(sink.url, device);
  await audience.call("POST", "/subscriptions", subscription, key);

  async function timeToSink(): Promise<number> {
    // Uneven, so that the sends do not fall into step with the broadcast's batches.
    await setTimeout(2 * PAUSE * Math.random());
    const startedAt = Date.now();
    const send = { ...CONTENT, endpoint: subscription.endpoint };
    const [arrivedAt] = await Promise.all([sink.arrival(device), audience.call("POST", "/notify", send, key)]);
    return arrivedAt - startedAt;
  }

  await sink.expect(0);
  const idle: number[] = [];
  while (idle.length < IDLE_SAMPLES) idle.push(await timeToSink());

  const during: number[] = [];
  let broadcasting = true;
  async function keepSending(): Promise<void> {
    while (broadcasting) during.push(await timeToSink());
  }
  await Promise.all([sendToEveryone(audience).finally(() => (broadcasting = false)), keepSending()]);

  return [
    noted("A single send's median time to the sink, when idle", median(idle), " ms"),
    noted(`The same during another app's broadcast to ${figure(audience.subscribers)}`, median(during), " ms"),
    under(500, `A single send's p95 during a broadcast, of ${during.length} sends`, percentile(during, 95), " ms"),
  ];
};
