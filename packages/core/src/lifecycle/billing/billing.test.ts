import { PLANS } from "@shirase/contract/plans";
import { expect, test } from "vitest";
import { findStored } from "../../../../../tests/harness/database.ts";
import { accountsWorld, operatorOf, signUp } from "../../../../../tests/harness/members.ts";
import { addStripe } from "../../../../../tests/harness/stripe.ts";
import { DAY, MINUTE } from "../../../../../tests/harness/world.ts";

async function shop() {
  const world = await accountsWorld();
  const stripe = addStripe(world);
  const [operator, owner] = [await operatorOf(world), await signUp(world, "owner")];
  const sell = (label: string, stripePriceId = `price_${label}`) =>
    operator.ok("PUT", `/v1/operator/plans/${label}`, { name: label, limits: PLANS[label], stripePriceId });
  for (const label of ["pro", "unlimited"]) await sell(label);
  const checkout = (plan = "pro") => owner.call("POST", `${owner.team}/checkout`, { plan });
  return {
    world,
    stripe,
    owner,
    sell,
    checkout,
    subscribe: (plan = "pro") => checkout(plan).then(() => stripe.pay(stripe.sessions[0])),
    team: () => owner.ok("GET", owner.team),
    byHand: (change: object) => operator.ok("PATCH", `/v1/operator/teams/${owner.teamId}`, change),
  };
}

test("each status grants or withholds the plan, in the team's own database too", async () => {
  const { world, stripe, owner, subscribe, team } = await shop();
  const app = await world.tenant({ teamId: owner.teamId });
  const subscription = await subscribe();
  const plans = { trialing: "pro", unpaid: "free", past_due: "pro", paused: "free", active: "pro", incomplete: "free" };
  for (const [status, plan] of Object.entries(plans)) {
    await stripe.update(subscription, { status });
    expect(await team()).toMatchObject({ plan, billing: { status } });
    expect((await app.stats()).usage).toMatchObject({ plan, sends: { limit: PLANS[plan].monthlySends } });
  }
  const end = subscription.items.data[0].current_period_end;
  await stripe.update(subscription, { status: "active" });
  expect((await team()).billing).toMatchObject({ renewsAt: new Date(end * 1000).toISOString(), endsAt: null });
  await stripe.update(subscription, { cancel_at: end });
  expect(await team()).toMatchObject({
    plan: "pro",
    billing: { renewsAt: null, endsAt: new Date(end * 1000).toISOString() },
  });
});

test("a late event changes nothing, and an old subscription's end leaves the one that goes on", async () => {
  const { stripe, subscribe, team } = await shop();
  const old = await subscribe();
  await stripe.announce("customer.subscription.created", { ...old, status: "incomplete" });
  expect((await team()).plan).toBe("pro");
  const other = await stripe.pay({ ...stripe.sessions[0], metadata: { price: "price_unlimited" } });
  await stripe.update(old, { status: "canceled" });
  expect((await team()).plan).toBe("unlimited");
  await stripe.update(other, { status: "canceled" });
  await stripe.announce("customer.subscription.updated", { ...other, status: "active" });
  expect(await team()).toMatchObject({ plan: "free", billing: { status: null } });
});

test("of two events at once, the older reading of Stripe does not win", async () => {
  const { stripe, subscribe, team } = await shop();
  const subscription = await subscribe();
  const { answer } = stripe;
  stripe.answer = async (request) => {
    stripe.answer = answer;
    const stale = await answer(request);
    await stripe.update(subscription, { status: "canceled" });
    return stale;
  };
  expect(await stripe.announce("invoice.paid", subscription)).toBe(200);
  expect((await team()).plan).toBe("free");
});

test("a bad signature is 400, an outage 503 with no change, and the daily reconciling makes up for it", async () => {
  const { world, stripe, subscribe, team } = await shop();
  const subscription = await subscribe();
  subscription.status = "canceled";
  const event = JSON.stringify({ data: { object: subscription } });
  const forged = { "Stripe-Signature": `t=${Math.floor(world.now / 1000)},v1=${"0".repeat(64)}` };
  for (const headers of [{}, forged])
    expect((await world.request("POST", "/api/stripe/webhook", event, headers)).status).toBe(400);
  const { answer } = stripe;
  stripe.answer = () => Promise.reject(new Error("No connection"));
  expect(await stripe.announce("customer.subscription.deleted", subscription)).toBe(503);
  expect(await stripe.announce("invoice.paid", { customer: "cus_of_another_product" })).toBe(200);
  stripe.answer = answer;
  await world.cron();
  expect((await team()).plan).toBe("pro");
  world.advance(DAY);
  await world.cron();
  expect((await team()).plan).toBe("free");
});

test("checkout twice, at once or for two plans, leaves one to pay, and none once it is paid", async () => {
  const { stripe, checkout } = await shop();
  const open = () => stripe.sessions.filter(({ status }) => status === "open");
  await Promise.all([checkout(), checkout()]);
  expect(open()).toHaveLength(1);
  expect((await checkout()).body.url).toBe(open()[0].url);
  const { url } = (await checkout("unlimited")).body;
  expect(open()).toMatchObject([{ url, metadata: { price: "price_unlimited" } }]);
  expect(new Set(stripe.sessions.map(({ customer }) => customer)).size).toBe(1);
  await stripe.pay(open()[0]);
  expect([(await checkout()).status, open()]).toEqual([409, []]);
  expect((await checkout("free")).body.error).toContain("cannot be bought");
});

test("a plan that the operator set stays, until it is handed back or a new checkout is paid", async () => {
  const { world, stripe, subscribe, team, byHand } = await shop();
  const subscription = await subscribe();
  await byHand({ plan: "unlimited" });
  await stripe.update(subscription, { status: "active" });
  await world.cron();
  expect((await team()).plan).toBe("unlimited");
  await byHand({ planSetByOperator: false });
  await world.cron();
  expect((await team()).plan).toBe("pro");
  await byHand({ plan: "unlimited" });
  await stripe.update(subscription, { status: "canceled" });
  expect((await team()).plan).toBe("unlimited");
  await subscribe();
  expect(await team()).toMatchObject({ plan: "pro", planSetByOperator: false });
});

test("a new price for the plan leaves those who pay the old one on it", async () => {
  const { stripe, sell, subscribe, team } = await shop();
  const subscription = await subscribe();
  await sell("pro", "price_higher");
  await stripe.update(subscription, { status: "active" });
  expect((await team()).plan).toBe("pro");
});

test("a downgrade over the limit deletes nothing and refuses growth, while export and unsubscribing work", async () => {
  const { world, stripe, owner, subscribe } = await shop();
  const subscription = await subscribe();
  const apps = [await world.tenant({ teamId: owner.teamId }), await world.tenant({ teamId: owner.teamId })];
  const { endpoint } = await apps[1].subscribe();
  await stripe.update(subscription, { status: "canceled" });
  expect((await owner.ok("GET", "/v1/apps")).data).toHaveLength(2);
  expect(await owner.code("POST", "/v1/apps", { name: "Third", siteUrl: "https://c.example.com" })).toBe(
    "PLAN_LIMIT_EXCEEDED",
  );
  expect((await apps[1].ok("GET", "/export/subscriptions")).data).toHaveLength(1);
  await apps[1].ok("DELETE", "/subscriptions", { endpoint });
});

test("a deleted team's subscription is canceled, even if Stripe is down at first", async () => {
  const { world, stripe, owner, subscribe } = await shop();
  const subscription = await subscribe();
  const { answer } = stripe;
  stripe.answer = async () => Response.json({ error: { type: "api_error" } }, { status: 500 });
  await owner.ok("DELETE", owner.team);
  await world.cron();
  expect(subscription.status).toBe("active");
  stripe.answer = answer;
  await world.run(11 * MINUTE, { tick: MINUTE });
  expect([subscription.status, await findStored(owner.teamId, subscription.customer)]).toEqual(["canceled", []]);
});

test("with no Stripe, checkout gives the operator's own link", async () => {
  const world = await accountsWorld({ CHECKOUT_URL: "https://pay.example.com/{teamId}" });
  const owner = await signUp(world, "owner");
  expect(await owner.ok("POST", `${owner.team}/checkout`, { plan: "pro" })).toEqual({
    url: `https://pay.example.com/${owner.teamId}`,
  });
  expect(await owner.code("POST", `${owner.team}/portal`)).toBe("CONFLICT");
});
