import { ERROR_STATUS } from "@shirase/contract/errors";
import { expect } from "vitest";
import { pathsOf } from "../../workers/api/src/http/route.ts";
import { ROUTES } from "../../workers/api/src/route-table.ts";

const patterns = ROUTES.flatMap((route) =>
  pathsOf(route).map((path) => ({ route, pattern: new RegExp(`^/api/v1${path.replace(/:\w+/g, "[^/]+")}$`) })),
);

/** Holds every answer that any test gets against the schema that OpenAPI declares for it, extra fields included. */
export function expectAsDeclared(method: string, url: string, { status, body }) {
  const [path] = url.split("?");
  if (!path.startsWith("/api/v1/") || method === "OPTIONS") return;
  if (status >= 400) {
    expect(body).toMatchObject({ error: expect.any(String), requestId: expect.any(String) });
    expect(status).toBe(ERROR_STATUS[body.code]);
    return;
  }
  const { route } = patterns.find(({ route, pattern }) => route.method === method && pattern.test(path));
  expect(route.response ? (route.statuses ?? [200]) : [204]).toContain(status);
  if (route.response) expect(route.response.parse(body), route.id).toEqual(body);
}
