import { setTimeout } from "node:timers/promises";
import type { OperatorTeam } from "@shirase/contract/accounts";
import type { Accepted } from "@shirase/contract/notify";
import type { Stats } from "@shirase/contract/stats";
import type { Part } from "../rig/bench.ts";
import { decrypt, subscriptionOf } from "../rig/devices.ts";
import { atMost, type Figure, figure, noted, under } from "../rig/figures.ts";
import type { MeteredStack } from "../rig/metered-stack.ts";
import { progress } from "../rig/progress.ts";
import { timed } from "../rig/samples.ts";
import { seedSubscribers } from "../rig/seed.ts";
import { CONTENT, whenRecorded } from "../rig/send.ts";

const SPARE = 3;

async function readTeam(stack: MeteredStack): Promise<OperatorTeam> {
  return (await stack.operate<{ data: [OperatorTeam] }>("GET", "/teams")).data[0];
}

async function moveTeam(stack: MeteredStack): Promise<void> {
  await stack.operate("POST", `/teams/${stack.teamId}/move`, { database: SPARE });
  for (let team = await readTeam(stack); team.moving; team = await readTeam(stack)) {
    if (team.move?.error) throw new Error(`The move failed: ${team.move.error}`);
    progress(`${team.move?.step}: ${figure(team.move?.rows ?? 0)} rows`);
    await setTimeout(500);
  }
}

/** Gives how often it was refused. */
async function subscribe(stack: MeteredStack, device: number): Promise<number> {
  for (let refusals = 0; ; refusals++) {
    const { status } = await stack.api("POST", "/subscriptions", subscriptionOf(stack.sink.url, device));
    if (status < 300) return refusals;
    if (status !== 429) throw new Error(`A subscription got ${status}.`);
    await setTimeout(20);
  }
}

/** A subscription, a send to it, the push and a click on that. */
async function serveOneDevice(stack: MeteredStack): Promise<void> {
  const { sink } = stack;
  await sink.expect(1);
  const device = subscriptionOf(sink.url, 0);
  await subscribe(stack, 0);
  const { id } = await stack.call<Accepted>("POST", "/notify", { ...CONTENT, endpoint: device.endpoint });
  const { sample } = await sink.filled();
  if (!sample) throw new Error("The push did not arrive.");
  const { receipt } = JSON.parse(decrypt(sample.device, sample.body)).shirase;
  await stack.call("POST", "/receipts", { receipt, event: "clicked" });
  for (let tries = 0; (await whenRecorded(stack, id)).counts.clicked === 0; tries++) {
    if (tries > 300) throw new Error("The click was not counted.");
    await setTimeout(100);
  }
}

async function warmSend(stack: MeteredStack): Promise<Figure[]> {
  while ((await readTeam(stack)).move?.step === "waking") await setTimeout(100);
  await serveOneDevice(stack);
  // The call that would have lifted a fence left up comes 5 s after the fence, and reads the first database.
  await setTimeout(6000);
  const [, usage] = await stack.metering(() => serveOneDevice(stack));
  if (usage.d1Calls === 0) throw new Error("The meter saw no query.");
  return [atMost(0, "Queries to control for a warm subscription, send and receipt", usage.firstDatabaseStatements)];
}

export const move: Part = async (bench) => {
  const stack = await bench.stack({}, SPARE);
  const subscribers = bench.scaled(1_000_000);
  await seedSubscribers(stack, subscribers);

  let [written, refusals, longest, moving] = [0, 0, 0, true];
  async function write(): Promise<void> {
    for (; moving; written++) {
      const time = await timed(async () => {
        refusals += await subscribe(stack, subscribers + written);
      });
      longest = Math.max(longest, time);
    }
  }
  const moved = timed(() => moveTeam(stack)).finally(() => {
    moving = false;
  });
  const [time] = await Promise.all([moved, write()]);

  const counted = (await stack.call<Stats>("GET", "/stats")).activeSubscribers;
  const stored = await (await stack.db(SPARE)).prepare("SELECT count(*) AS rows FROM subscriptions").first("rows");
  if (counted !== subscribers + written || stored !== counted) {
    throw new Error(`Of ${subscribers + written} subscribers, ${stored} arrived and ${counted} are counted.`);
  }
  return [
    noted(`Time to move ${figure(subscribers)} subscribers`, time / 1000, " s"),
    noted("Subscribers added meanwhile", written),
    noted("Writes refused by the fence", refusals),
    under(10, "The longest write, with its wait for the fence", longest / 1000, " s"),
    ...(await warmSend(stack)),
  ];
};
