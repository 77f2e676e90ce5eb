import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { databaseBinding } from "@shirase/sandbox/databases";
import { parse } from "smol-toml";

export type Role = "consumer" | "api";

/** In the order of deployment: a new API may write work that only a new consumer understands. */
export const ROLES: Role[] = ["consumer", "api"];

/** The parts of a wrangler.toml that name a resource. The rest passes through as it is. */
interface WorkerConfig {
  name: string;
  d1_databases: [{ binding: string; database_name: string }];
  kv_namespaces?: [{ binding: string; id: string }];
  queues: { producers: { queue: string }[] };
  send_email: unknown;
}

/** What an installation holds, as its three wrangler.toml files describe it. */
export interface Blueprint {
  root: string;
  workers: Record<Role, WorkerConfig>;
  pages: { name: string };
  database: string;
  namespace: string;
  queues: string[];
  migrations: string[];
}

export interface Database {
  name: string;
  uuid: string;
}

export interface Bound {
  databases: Database[];
  namespaceId: string;
}

export function readBlueprint(root: string): Blueprint {
  const read = <Config>(path: string): Config => parse(readFileSync(join(root, path), "utf8")) as Config;
  const api = read<Required<WorkerConfig>>("wrangler.toml");
  return {
    root,
    workers: { api, consumer: read("workers/consumer/wrangler.toml") },
    pages: read("dashboard/wrangler.toml"),
    database: api.d1_databases[0].database_name,
    namespace: api.kv_namespaces[0].id,
    queues: api.queues.producers.map(({ queue }) => queue),
    migrations: readdirSync(join(root, "migrations"))
      .filter((name) => name.endsWith(".sql"))
      .sort(),
  };
}

export function databaseConfig(databases: Database[]): { d1_databases: object[] } {
  return {
    d1_databases: databases.map(({ name, uuid }, index) => ({
      binding: databaseBinding(index + 1),
      database_name: name,
      database_id: uuid,
    })),
  };
}

/** The Worker's wrangler.toml, turned to its built bundle and this account's resources. */
export function workerConfig(
  blueprint: Blueprint,
  role: Role,
  bound: Bound,
  vars: object,
  sendsEmail: boolean,
): object {
  const config = blueprint.workers[role];
  return {
    ...config,
    ...databaseConfig(bound.databases),
    main: join(blueprint.root, "dist", role, "index.js"),
    no_bundle: true,
    vars,
    kv_namespaces: config.kv_namespaces?.map(({ binding }) => ({ binding, id: bound.namespaceId })),
    // Cloudflare documents this binding only for an account that has set e-mail up.
    send_email: sendsEmail ? config.send_email : undefined,
  };
}

export function pagesConfig({ root, pages }: Blueprint): object {
  return { ...pages, pages_build_output_dir: join(root, "dist/site") };
}
