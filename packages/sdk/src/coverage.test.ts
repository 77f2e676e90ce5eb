import { expect, test } from "vitest";
import { ROUTES } from "../../../workers/api/src/route-table.ts";
import { Shirase } from "./index.ts";

/** Calls every method of every resource, once with ids and once with a user's token, and gives the requests made. */
async function requestsOfEveryMethod() {
  const made = new Set<string>();
  const client = new Shirase({
    apiKey: "sk_test",
    url: "https://push.example.com",
    async fetch(url, { method }) {
      made.add(`${method} ${new URL(url).pathname}`);
      return Response.json({ data: [], nextCursor: null });
    },
  });
  for (const resource of Object.values(client).filter((member) => typeof member === "object")) {
    const names = Object.getOwnPropertyNames(Object.getPrototypeOf(resource));
    for (const name of names.filter((name) => name !== "constructor" && name !== "accept")) {
      await resource[name]("ID", "ID", {});
      if (/^\w*\s*\w+\(user\b/.test(String(resource[name]))) await resource[name]({ token: "token" }, "ID", {});
    }
  }
  return [...made].sort();
}

test("every route that a key can call has a method, and every method a route", async () => {
  const routes = ROUTES.filter(({ access }) => access.kind === "app" || access.kind === "user");
  const expected = routes.map(({ method, path }) => `${method} /api/v1${path.replace(/:\w+/g, "ID")}`);
  expect(await requestsOfEveryMethod()).toEqual(expected.sort());
});
