import type { Part } from "../rig/bench.ts";
import { atLeast, atMost, figure, noted } from "../rig/figures.ts";
import { databaseBytes, seed, seedSubscribers } from "../rig/seed.ts";
import { CONTENT, sendToEveryone } from "../rig/send.ts";

const PAYLOAD = {
  ...CONTENT,
  title: '{{ user.name | default: "Hello" }}, the {{ vars.season }} menu is here',
  body: `${CONTENT.body}{% if user.points > 100 %} You have {{ user.points }} points.{% endif %}`,
  url: "/menu/{{ vars.season }}?for={{ user.id }}&theme={{ device.theme }}",
};
const SEND = { template: "bench", vars: { season: "autumn" } };

export const personalised: Part = async (bench) => {
  const subscribers = bench.scaled(1_000_000);
  const stack = { ...(await bench.stack()), subscribers };
  await seed(
    stack,
    "users",
    subscribers,
    `INSERT INTO users (appId, id, attributes, createdAt)
     SELECT ?1, 'user' || n, json_object('name', 'Reader ' || n, 'points', n % 500, 'city', 'Berlin'), ?2 FROM serial`,
    Date.now(),
  );
  await seedSubscribers(stack, subscribers, "'user' || n");
  await seed(
    stack,
    "devices' attributes",
    subscribers,
    `UPDATE subscriptions SET attributes = json_object('theme', 'dark')
     WHERE id IN (SELECT n + 1 FROM serial) AND +appId = ?1`,
  );
  await stack.call("PUT", "/templates/bench", { payload: PAYLOAD });
  const stored = await databaseBytes(stack);

  // The plain one goes before and after, so that a machine that slows down meanwhile favours neither.
  const [before, plainUsage] = await stack.metering(() => sendToEveryone(stack));
  const [{ rate, plaintext }, usage] = await stack.metering(() => sendToEveryone(stack, SEND));
  const plainRate = (before.rate + (await sendToEveryone(stack)).rate) / 2;
  if (!/Reader (\d+), the autumn menu.*for=user\1&theme=dark/.test(plaintext))
    throw new Error(`A push was not personalised: ${plaintext}`);

  return [
    noted(`A plain broadcast to ${figure(subscribers)}`, plainRate, "/s"),
    noted("A personalised one", rate, "/s"),
    atLeast(0.7, "The personalised rate against the plain one", rate / plainRate, "×"),
    atMost(100, "Its longest D1 statement", usage.longestStatement, " ms"),
    noted("Its D1 rows read against the plain one's", usage.rowsRead / plainUsage.rowsRead, "×"),
    noted("Its D1 rows written against the plain one's", usage.rowsWritten / plainUsage.rowsWritten, "×"),
    noted("Storage for a subscriber with a user and four attributes", stored / subscribers, " bytes"),
  ];
};
