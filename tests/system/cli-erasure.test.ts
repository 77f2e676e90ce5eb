import { expect, onTestFinished, test } from "vitest";
import { shirase } from "../support/cli.ts";
import { startTestStack } from "../support/stack.ts";

test("the CLI exports and erases a user, erases a device, and removes many only when told to", async () => {
  const stack = await startTestStack();
  onTestFinished(() => stack.stop());
  const run = (...args: string[]) =>
    shirase([...args, "--json"], { env: { SHIRASE_URL: stack.url, SHIRASE_API_KEY: stack.keys.full } });
  const json = async (...args: string[]) => JSON.parse((await run(...args)).stdout);
  const active = async () => (await stack.api("GET", "/subscriptions?status=active")).body.data;
  for (const fields of [{ userId: "ana" }, { tags: ["bot"] }, { tags: ["bot"] }, {}]) await stack.subscribe(fields);

  expect(await json("users", "export", "ana")).toMatchObject({ user: { id: "ana" }, subscriptions: [{}] });
  await run("users", "erase", "ana");
  expect(await active()).toHaveLength(3);

  expect(await run("subscribers", "remove", "--yes")).toMatchObject({ code: 1 });
  expect(await json("subscribers", "remove", "--tag", "bot")).toEqual({ removed: 2, dryRun: true });
  expect(await json("subscribers", "remove", "--tag", "bot", "--yes")).toEqual({ removed: 2, dryRun: false });
  const [{ id }] = await active();
  await run("subscribers", "erase", id);
  expect((await stack.api("GET", `/subscriptions/${id}`)).status).toBe(404);
});
