import { expect, test } from "vitest";
import { accountsWorld, signUp } from "../../../../tests/harness/members.ts";

const SHOP = { name: "Shop", siteUrl: "https://shop.example.com" };
const KEY = { "Idempotency-Key": "one" };

test("a repeated request gives the app that it made, also at once and on a plan that it filled", async () => {
  const world = await accountsWorld();
  const [ann, bob] = [await signUp(world, "ann"), await signUp(world, "bob")];
  const create = (member, body = SHOP, headers: object = KEY) => member.call("POST", "/v1/apps", body, headers);

  const [first, second] = await Promise.all([create(ann), create(ann)]);
  expect(first.status).toBe(201);
  expect(second.body).toEqual(first.body);
  expect(await ann.ok("GET", `/v1/apps/${first.body.id}`)).toEqual(first.body);
  expect((await create(ann, SHOP, {})).body.code).toBe("PLAN_LIMIT_EXCEEDED");
  expect((await create(ann, { ...SHOP, name: "Blog" })).body.code).toBe("PLAN_LIMIT_EXCEEDED");
  expect((await create(bob)).body.teamId).toBe(bob.teamId);
  expect((await ann.ok("GET", "/v1/apps")).data).toEqual([first.body]);
});
