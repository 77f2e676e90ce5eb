import type { Api } from "@shirase/migrate/api";
import { Shirase } from "@shirase/sdk";
import { requireConnection } from "./connection.ts";

/** An import or export makes thousands of requests, so it outwaits a longer fault than other commands do. */
export function migrationApi(): Api {
  const { request } = new Shirase({ ...requireConnection(), maxRetries: 5, timeout: 60_000 });
  return (method, path, body) => request(method, path, { body, repeatable: true });
}
