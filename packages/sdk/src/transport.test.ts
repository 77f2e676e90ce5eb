import { once } from "node:events";
import { createServer } from "node:http";
import { inspect } from "node:util";
import { afterEach, beforeEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { Shirase, ShiraseError } from "./index.ts";

const HELLO = { title: "Hello", body: "World" };
const OPTIONS = { apiKey: "sk_secret", url: "https://push.example.com" };

const ok =
  (body = {}) =>
  () =>
    Response.json(body);
const refusal =
  (status: number, code: string, headers = {}, rest = {}) =>
  () =>
    Response.json({ error: "No.", code, requestId: "req_1", ...rest }, { status, headers });
const lost = () => Promise.reject(new TypeError("fetch failed"));

/** A client whose requests get these answers in turn, and the last one from then on. */
function scripted(...answers) {
  const requests = [];
  const start = Date.now();
  async function fetch(url, init) {
    requests.push({ url, ...init, at: Date.now() - start });
    return (answers[requests.length - 1] ?? answers.at(-1))();
  }
  return { client: new Shirase({ ...OPTIONS, fetch }), requests };
}

/** What a call gives or throws, once its waits are over. */
async function outcome(call) {
  const settled = call.catch((error) => error);
  await vi.runAllTimersAsync();
  return settled;
}

describe("retries", () => {
  beforeEach(() => void vi.useFakeTimers({ now: new Date("2027-01-05T09:00:00Z") }));
  afterEach(() => void vi.useRealTimers());

  test("a send backs off under one idempotency key, and the next send has another", async () => {
    const gateway = () => new Response("<html>", { status: 502 });
    const { client, requests } = scripted(lost, refusal(500, "INTERNAL_ERROR"), gateway, ok({ id: "n1" }));
    expect(await outcome(client.notifications.send(HELLO))).toEqual({ id: "n1" });
    await client.notifications.sendBulk({ messages: [] });
    const keys = requests.map(({ headers }) => headers["Idempotency-Key"]);
    expect(keys.map((key) => keys.indexOf(key))).toEqual([0, 0, 0, 0, 4]);
    expect(keys[4]).toHaveLength(36);
    for (const [index, longest] of [500, 1000, 2000].entries()) {
      expect(requests[index + 1].at - requests[index].at).toSatisfy((wait) => wait >= longest / 2 && wait <= longest);
    }
  });

  test("a send that keeps failing gives the key to repeat it with", async () => {
    const { client, requests } = scripted(lost);
    const error = await outcome(client.notifications.send(HELLO));
    expect(error).toBeInstanceOf(ShiraseError);
    expect(error).toMatchObject({ code: "NETWORK_ERROR", idempotencyKey: requests[0].headers["Idempotency-Key"] });
    expect(requests).toHaveLength(4);
  });

  test.each(["10", "Tue, 05 Jan 2027 09:00:10 GMT"])(
    "a rate limit of any call waits for Retry-After: %s",
    async (wait) => {
      const { client, requests } = scripted(refusal(429, "RATE_LIMITED", { "Retry-After": wait }), ok({ id: "k1" }));
      expect(await outcome(client.keys.create({ name: "a", scope: "full" }))).toEqual({ id: "k1" });
      expect(requests[1].at).toSatisfy((at) => at >= 10_000 && at <= 10_500);
    },
  );

  test.each([
    [
      refusal(429, "MONTHLY_LIMIT_EXCEEDED", {}, { upgrade_url: "/plan" }),
      { code: "MONTHLY_LIMIT_EXCEEDED", upgradeUrl: "/plan" },
    ],
    [refusal(429, "RATE_LIMITED", { "Retry-After": "3600" }), { retryAfter: 3600 }],
    [refusal(409, "IDEMPOTENCY_CONFLICT"), { status: 409, message: "No.", requestId: "req_1" }],
    [() => new Response("<html>"), { code: "UNEXPECTED_RESPONSE", status: 200 }],
  ])("what waiting would not mend is thrown at once: %#", async (answer, error) => {
    const { client, requests } = scripted(answer);
    expect(await outcome(client.notifications.send(HELLO))).toMatchObject(error);
    expect(requests).toHaveLength(1);
  });

  test.each([
    "keys.create",
    "webhooks.create",
    "vapidKeys.rotate",
    "webhooks.test",
    "webhooks.resend",
    "identitySecret.rotate",
    "reminders.skip",
    "deadLetters.replay",
    "apps.delete",
  ])("%s is not repeated when it may have been done", async (name) => {
    const [resource, method] = name.split(".");
    const { client, requests } = scripted(lost);
    expect(await outcome(client[resource][method]("a", "b"))).toMatchObject({ code: "NETWORK_ERROR" });
    expect(requests).toHaveLength(1);
  });

  test("a delete succeeds when its lost attempt did the work, and otherwise reports a wrong id", async () => {
    const missing = refusal(404, "NOT_FOUND");
    expect(await outcome(scripted(lost, missing).client.keys.delete("k1"))).toBeUndefined();
    const throttled = scripted(refusal(429, "RATE_LIMITED"), missing);
    expect(await outcome(throttled.client.keys.delete("k1"))).toMatchObject({ code: "NOT_FOUND" });
  });

  test("a signal ends the wait between attempts", async () => {
    const { client, requests } = scripted(refusal(429, "RATE_LIMITED", { "Retry-After": "50" }));
    const caller = new AbortController();
    const call = client.stats.get({ signal: caller.signal });
    await vi.advanceTimersByTimeAsync(1000);
    caller.abort(new Error("Enough"));
    await expect(call).rejects.toThrow("Enough");
    expect([requests.length, vi.getTimerCount()]).toEqual([1, 0]);
  });
});

describe("over a real connection", () => {
  async function clientOf(handler, options = {}) {
    const server = createServer(handler).listen(0, "127.0.0.1");
    await once(server, "listening");
    onTestFinished(() => void server.close().closeAllConnections());
    return new Shirase({ ...OPTIONS, url: `http://127.0.0.1:${server.address().port}`, maxRetries: 0, ...options });
  }

  test("the timeout also covers a body that stalls", async () => {
    const client = await clientOf((_, response) => response.write("{"), { timeout: 200 });
    await expect(client.stats.get()).rejects.toMatchObject({ code: "TIMEOUT" });
  });

  test("a signal ends a request with its own reason", async () => {
    const caller = new AbortController();
    const client = await clientOf(() => caller.abort(new Error("Enough")));
    await expect(client.stats.get({ signal: caller.signal })).rejects.toThrow("Enough");
  });

  test("a redirect is reported with its target, and not followed", async () => {
    const client = await clientOf((_, response) => response.writeHead(301, { Location: "/moved" }).end());
    await expect(client.notifications.send(HELLO)).rejects.toThrow("a redirect to /moved");
  });
});

test("a loop keeps the filter on every page, passes an empty one, and fetches no more than it reads", async () => {
  const pages = [
    { data: [1], nextCursor: "a&b" },
    { data: [], nextCursor: "c" },
    { data: [2], nextCursor: "d" },
  ];
  const { client, requests } = scripted(...pages.map(ok));
  const seen = [];
  for await (const item of client.subscriptions.list({ tag: "x", topic: undefined })) if (seen.push(item) === 2) break;
  expect(seen).toEqual([1, 2]);
  expect(requests.map(({ url }) => new URL(url).search)).toEqual(["?tag=x", "?tag=x&cursor=a%26b", "?tag=x&cursor=c"]);
});

test("a value that would change what a request means is refused before it is sent", async () => {
  const { client, requests } = scripted(ok());
  const calls = [
    ...["", ".", "..", undefined, null].map((id) => client.users.delete(id)),
    client.users.delete({ token: undefined }),
    client.users.delete({ id: "u1" }),
    client.users.get("\ud800"),
    client.notifications.send({ ...HELLO, endpoint: undefined }),
    client.notifications.send({ ...HELLO, to: () => ({ userIds: ["u1"] }) }),
    client.notifications.send({ ...HELLO, data: { id: 7n } }),
    client.notifications.send(HELLO, { idempotencyKey: "注文" }),
    client.schedules.put("daily", { time: "09:00", payload: HELLO, to: undefined }),
    client.resources.revoke("shop:1", { userIds: undefined }),
  ];
  const codes = await Promise.all(calls.map((call) => call.catch(({ code }) => code)));
  expect(codes).toEqual(calls.map(() => "INVALID_INPUT"));
  expect(requests).toEqual([]);
});

test("settings come from the environment as people paste them, and a missing one says how to give it", () => {
  onTestFinished(() => void vi.unstubAllEnvs());
  vi.stubEnv("SHIRASE_API_KEY", "");
  vi.stubEnv("SHIRASE_URL", "");
  expect(() => new Shirase()).toThrow(/Set SHIRASE_API_KEY.*new Shirase\(\{ apiKey/);
  vi.stubEnv("SHIRASE_API_KEY", "sk_secret\r\n");
  expect(() => new Shirase()).toThrow("There is no URL. Set SHIRASE_URL");
  expect(() => new Shirase({ url: "localhost:8787" })).toThrow("must begin with https://");
  expect(() => new Shirase("sk_secret")).toThrow("new Shirase({ apiKey");
  vi.stubEnv("SHIRASE_URL", " https://push.example.com/api/v1/ ");
  expect(new Shirase().url).toBe("https://push.example.com");
  expect(inspect(new Shirase(), { depth: 9 }) + JSON.stringify(new Shirase())).not.toContain("sk_secret");
});
