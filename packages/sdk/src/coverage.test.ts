import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { ROUTES } from "../../../workers/api/src/route-table.ts";
import { Shirase } from "./index.ts";

const resourcesOf = (client: Shirase) => Object.entries(client).filter(([, member]) => typeof member === "object");
const methodsOf = (resource: object) =>
  Object.getOwnPropertyNames(Object.getPrototypeOf(resource)).filter(
    (name) => !["constructor", "accept"].includes(name),
  );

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
  for (const [, resource] of resourcesOf(client)) {
    for (const name of methodsOf(resource)) {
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

test("the manual lists every method", () => {
  const rows = resourcesOf(new Shirase({ apiKey: "sk_test", url: "https://push.example.com" })).map(
    ([name, resource]) => `| \`${name}\` | \`${methodsOf(resource).join("`, `")}\` |\n`,
  );
  expect(rows.filter((row) => !readFileSync("docs/sdk.md", "utf8").includes(row))).toEqual([]);
});
