import { applyD1Migrations } from "cloudflare:test";
import { env } from "cloudflare:workers";
import { expect, test } from "vitest";
import { fromSql } from "../../../../../tests/harness/database.ts";
import { createWorld } from "../../../../../tests/harness/world.ts";
import stored from "../../../../../tests/stored/0001_counters.json";

test("the release's logs are traced for a user who had logged out before the upgrade", async () => {
  const world = await createWorld({ start: new Date(stored.now).toISOString(), whole: true });
  await fromSql(env.STORED_DB, stored.sql);
  await env.STORED_DB.prepare("UPDATE subscriptions SET userId = NULL WHERE userId = 'u1'").run();
  await applyD1Migrations(env.STORED_DB, env.MIGRATIONS);
  world.env = { ...world.env, DB: env.STORED_DB };

  const headers = { Authorization: `Bearer ${stored.keys.full}` };
  const { body } = await world.request("GET", "/api/v1/trace?userId=u1", undefined, headers);
  const sent = body.data.filter(({ outcome }) => outcome === "sent").map(({ title }) => title);
  expect(sent.sort()).toEqual(["Entry", "Half sent"]);
});
