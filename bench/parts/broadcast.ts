import { Agent, request } from "node:http";
import { generateRequestDetails, generateVAPIDKeys, type RequestDetails } from "web-push";
import type { Audience, Part } from "../rig/bench.ts";
import { subscriptionOf } from "../rig/devices.ts";
import { atLeast, figure, noted } from "../rig/figures.ts";
import { RELEASE } from "../rig/release.ts";
import { alternate, median, medianRatio } from "../rig/samples.ts";
import { seedSubscribers } from "../rig/seed.ts";
import { checkArrivals, sendToEveryone } from "../rig/send.ts";

const ROUNDS = 7;
/** The consumer's six. The local queue runs one invocation at a time. */
const AT_A_TIME = 6;

/** In place of the library's `sendNotification`, which adds only the request and insists on TLS. */
function post({ endpoint, method, headers, body }: RequestDetails, agent: Agent): Promise<void> {
  return new Promise((resolve, reject) => {
    request(endpoint, { method, headers, agent }, (response) => response.resume().on("end", resolve))
      .on("error", reject)
      .end(body);
  });
}

/** Subscriptions in memory, connections kept alive, and nothing stored. */
async function webPushLoop({ sink, subscribers }: Audience, payload: string): Promise<number> {
  const options = { vapidDetails: { subject: "mailto:push@example.com", ...generateVAPIDKeys() }, TTL: 86_400 };
  const waiting = Array.from({ length: subscribers }, (_, device) => subscriptionOf(sink.url, device)).values();
  const agent = new Agent({ keepAlive: true });
  await sink.expect(subscribers);
  const startedAt = Date.now();
  await Promise.all(
    Array.from({ length: AT_A_TIME }, async () => {
      for (const subscription of waiting) await post(generateRequestDetails(subscription, payload, options), agent);
    }),
  );
  agent.destroy();
  return checkArrivals(await sink.tally(), subscribers, startedAt).rate;
}

export const broadcast: Part = async (bench) => {
  const audience = await bench.audience(Math.max(2000, bench.scaled(10_000)));
  const { plaintext } = await sendToEveryone(audience);
  const released = { ...(await bench.releasedStack()), subscribers: audience.subscribers };
  await seedSubscribers(released, released.subscribers);
  await sendToEveryone(released);
  const rates = await alternate(ROUNDS, {
    released: async () => (await sendToEveryone(released)).rate,
    shirase: async () => (await sendToEveryone(audience)).rate,
    "web-push": () => webPushLoop(audience, plaintext),
  });
  return [
    noted(`Shirase, to ${figure(audience.subscribers)} subscribers`, median(rates.shirase), "/s"),
    noted(`A bare web-push loop, with the same ${plaintext.length} bytes`, median(rates["web-push"]), "/s"),
    atLeast(1.75, "Broadcast rate against the loop's", medianRatio(rates.shirase, rates["web-push"]), "×"),
    atLeast(0.9, `Broadcast rate against that of ${RELEASE}`, medianRatio(rates.shirase, rates.released), "×"),
  ];
};
