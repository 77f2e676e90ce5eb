import { expect, test } from "vitest";
import MANUAL from "../../../docs/browser.md?raw";
import { createWorld } from "../../../tests/harness/world.ts";

test("the manual's publish step succeeds again after a typo is fixed, and nobody is told twice", async () => {
  const [, command, json] = /^## A blog.*?(curl.*?)-d '(.*?)'/ms.exec(MANUAL);
  const headers = Object.fromEntries([...command.matchAll(/"(Idempotency-Key): (.*)"/g)].map(([, ...pair]) => pair));
  const world = await createWorld();
  const app = await world.tenant();
  const reader = await app.subscribe({ topics: ["posts"] });
  for (const body of ["Helo", "Hello"]) {
    await app.ok("POST", "/notify", { ...JSON.parse(json), body }, { headers });
    await world.drain();
  }
  expect(reader.received()).toHaveLength(1);
});
