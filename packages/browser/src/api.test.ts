import { afterEach, expect, test, vi } from "vitest";
import { request } from "./api.ts";

afterEach(() => {
  vi.unstubAllGlobals();
  vi.useRealTimers();
});

test.each([
  ["a fence is waited out", "2", 3, 4, "done"],
  ["a fence that stays up is reported", "2", 9, 5, "RATE_LIMITED"],
  ["a long wait is left to the caller", "60", 1, 1, "RATE_LIMITED"],
])("%s", async (_, retryAfter, refusals, requests, outcome) => {
  vi.useFakeTimers();
  const refusal = { status: 429, headers: { "Retry-After": retryAfter } };
  const fetch = vi.fn(async () =>
    fetch.mock.calls.length > refusals ? Response.json("done") : Response.json({ code: "RATE_LIMITED" }, refusal),
  );
  vi.stubGlobal("fetch", fetch);
  const result = request({ url: "https://push.example.com", key: "pk_1" }, "POST", "subscriptions", {}).catch(
    ({ code }) => code,
  );
  await vi.advanceTimersByTimeAsync(10_000);
  expect(await result).toBe(outcome);
  expect(fetch).toHaveBeenCalledTimes(requests);
});
