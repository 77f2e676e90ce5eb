import { expect, test } from "vitest";
import { createWorld } from "../../../tests/harness/world.ts";

test("the runtime's zone rules are current: Vancouver stays on UTC-7 in the winter of 2026", async () => {
  const app = await (await createWorld()).tenant();
  const rule = { time: "09:00", timezone: "America/Vancouver", from: "2026-12-01T00:00:00Z", count: 1 };
  expect(await app.ok("POST", "/schedules/preview", rule)).toEqual({ occurrences: ["2026-12-01T16:00:00.000Z"] });
});
