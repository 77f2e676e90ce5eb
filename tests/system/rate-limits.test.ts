import { expect, onTestFinished, test } from "vitest";
import { unstable_readConfig } from "wrangler";
import { call } from "../../packages/sandbox/src/stack/http.ts";
import { startTestStack } from "../support/stack.ts";

const limiters = Object.fromEntries(
  unstable_readConfig({ config: "wrangler.toml" }).ratelimits.map(({ name, simple }) => [name, simple]),
);

test.each(["APP_LIMITER", "IP_LIMITER"])("%s allows at least 100 requests a second", (name) => {
  expect(limiters[name].limit / limiters[name].period).toBeGreaterThanOrEqual(100);
});

test("the real binding stops logins at its limit, says how long to wait, and leaves the API alone", async () => {
  const stack = await startTestStack();
  onTestFinished(stack.stop);
  const { limit, period } = limiters.LOGIN_LIMITER;
  const logIn = () => call("POST", `${stack.url}/api/auth/sign-in/email`, { Origin: stack.url }, {});

  let [attempts, answer] = [1, await logIn()];
  // A new period may begin on the way, and the count with it.
  for (; answer.status !== 429 && attempts <= 3 * limit; attempts++) answer = await logIn();

  expect([answer.body.code, answer.headers.get("Retry-After")]).toEqual(["RATE_LIMITED", String(period)]);
  expect(attempts).toBeGreaterThan(limit - 5);
  expect((await stack.api("GET", "/stats")).status).toBe(200);
});
