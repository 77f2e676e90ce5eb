import { createHash, randomUUID } from "node:crypto";
import { createAdaptorServer } from "@hono/node-server";
import { Hono } from "hono";
import { listen } from "../../../packages/sandbox/src/loopback.ts";
import { DATABASE_IDS, openRuntime } from "./runtime.ts";
import { splitAsD1Does } from "./statements.ts";

export const ACCOUNT_ID = "0123456789abcdef0123456789abcdef";
export const TOKEN = "a-token-for-the-stand-in";
const UPLOAD_TOKEN = `e30.${btoa(JSON.stringify({ exp: 4e9 }))}.x`;

class Refusal extends Error {
  constructor(status, code, message) {
    super(message);
    Object.assign(this, { status, code });
  }
}

const refuse = (status, code, message) => {
  throw new Refusal(status, code, message);
};

/**
 * A stand-in for the parts of Cloudflare's API that Wrangler and `shirase deploy` call, written from Wrangler's source
 * and the API's reference. Its own origin serves the Pages project once that is deployed.
 */
export async function startCloudflare() {
  const account = { subdomain: "someone", databases: [], namespaces: [], queues: [], projects: [], workers: {} };
  // A call that `failing` matches is refused. One that `losing` matches takes effect, and its response is an error.
  const faults = { failing: undefined, losing: undefined, pagesStage: undefined };
  const state = { account, logs: [], writes: [], unknown: [], ...faults };
  const runtime = openRuntime(account, state.logs);
  const files = new Map();
  const app = new Hono();

  function on(method, path, handle) {
    app.on(method, `/client/v4${path.replace("~", `/accounts/${ACCOUNT_ID}`)}`, async (c) => {
      const token = path.startsWith("/pages/assets") ? UPLOAD_TOKEN : TOKEN;
      if (c.req.header("Authorization") !== `Bearer ${token}`) refuse(403, 10000, "Authentication error");
      const call = `${c.req.method} ${c.req.path.replace(`/client/v4/accounts/${ACCOUNT_ID}`, "")}`;
      if (state.failing?.test(call)) refuse(400, 10013, "An unknown error has occurred");
      const result = (await handle(c.req, c.req.param())) ?? {};
      if (c.req.method !== "GET" && !call.endsWith("/query")) state.writes.push(call);
      if (await state.losing?.test(call)) refuse(400, 10013, "An unknown error has occurred");
      if (!Array.isArray(result) || c.req.method !== "GET") return c.json({ success: true, result });
      // Short pages, so that a caller who reads only the first misses something.
      const [page, per_page] = [Number(c.req.query("page") ?? 1), Math.min(3, Number(c.req.query("per_page") ?? 3))];
      const result_info = { page, per_page, count: per_page, total_count: result.length };
      return c.json({ success: true, result: result.slice((page - 1) * per_page, page * per_page), result_info });
    });
  }

  function add(list, key, item) {
    if (list.some((each) => each[key] === item[key])) refuse(409, 11009, `${item[key]} already exists`);
    list.push(item);
    return item;
  }
  const newId = () => randomUUID().replaceAll("-", "");

  on("GET", "/accounts", () => [{ id: ACCOUNT_ID, name: "Someone" }]);
  on("GET", "~/workers/subdomain", () =>
    account.subdomain ? { subdomain: account.subdomain } : refuse(404, 10007, "No subdomain"),
  );
  on("GET", "~/storage/kv/namespaces", () => account.namespaces);
  on("POST", "~/storage/kv/namespaces", async (req) =>
    add(account.namespaces, "title", { ...(await req.json()), id: newId() }),
  );

  async function execute(id, sql) {
    const db = await runtime.database(id);
    try {
      return await db.batch(splitAsD1Does(sql).map((statement) => db.prepare(statement)));
    } catch (error) {
      refuse(400, 7500, error.message);
    }
  }
  on("GET", "~/d1/database", () => account.databases);
  on("POST", "~/d1/database", async (req) =>
    add(account.databases, "name", { ...(await req.json()), uuid: DATABASE_IDS[account.databases.length] }),
  );
  on("POST", "~/d1/database/:id/query", async (req, { id }) => {
    const { sql } = await req.json();
    // The worst that is reported of this route (alchemy-run/alchemy 1673).
    if (/CREATE TRIGGER/i.test(sql)) throw new Refusal(400, 7500, "incomplete input: SQLITE_ERROR");
    return execute(id, sql);
  });
  on("POST", "~/d1/database/:id/import", async (req, { id }) => {
    const { action, etag } = await req.json();
    if (action === "init") return { success: true, filename: etag, upload_url: `${url}/files/${etag}` };
    const results = await execute(id, files.get(etag));
    const result = { num_queries: results.length, final_bookmark: "1", meta: results.at(-1).meta };
    return { success: true, status: "complete", messages: [], result };
  });
  async function dump(id) {
    const db = await runtime.database(id);
    const [lines] = await db.prepare("PRAGMA miniflare_d1_export(?,?,?);").bind(false, false).raw();
    return lines.join("\n");
  }
  on("POST", "~/d1/database/:id/export", async (_, { id }) => {
    files.set(id, await dump(id));
    return { success: true, status: "complete", messages: [], result: { signed_url: `${url}/files/${id}` } };
  });
  app.get("/files/:name", (c) => c.body(files.get(c.req.param("name"))));
  app.put("/files/:name", async (c) => {
    files.set(c.req.param("name"), await c.req.text());
    return c.body(null, 200, {
      ETag: createHash("md5")
        .update(files.get(c.req.param("name")))
        .digest("hex"),
    });
  });

  on("GET", "~/queues", (req) =>
    account.queues.filter((queue) => req.queries("name")?.includes(queue.queue_name) ?? true),
  );
  on("POST", "~/queues", async (req) =>
    add(account.queues, "queue_name", { ...(await req.json()), queue_id: newId(), consumers: [] }),
  );
  on(["POST", "PUT"], "~/queues/:id/consumers/:consumer?", async (req, { id, consumer }) => {
    const queue = account.queues.find(({ queue_id }) => queue_id === id);
    if (queue.consumers[0]?.consumer_id !== consumer) refuse(400, 11004, "The queue has a consumer already");
    const body = await req.json();
    queue.consumers = [{ ...body, script: body.script_name, consumer_id: consumer ?? newId() }];
  });

  const workerNamed = (name) => account.workers[name] ?? refuse(404, 10007, "This Worker does not exist");
  async function readUpload(form, old, applied = old?.applied ?? { classes: [] }) {
    const metadata = JSON.parse(form.get("metadata"));
    const { old_tag, new_tag, steps = [] } = metadata.migrations ?? {};
    if (new_tag && old_tag !== applied.tag) refuse(400, 10079, "The migration tag is not the one that is deployed");
    const classes = [...applied.classes, ...steps.flatMap((step) => step.new_sqlite_classes)];
    const exists = {
      durable_object_namespace: ({ class_name, script_name }) =>
        (script_name ? (account.workers[script_name]?.applied.classes ?? []) : classes).includes(class_name),
      d1: ({ id }) => account.databases.some(({ uuid }) => uuid === id),
      kv_namespace: ({ namespace_id }) => account.namespaces.some(({ id }) => id === namespace_id),
      service: ({ service }) => service in account.workers,
    };
    const bad = metadata.bindings.find((binding) => exists[binding.type]?.(binding) === false);
    if (bad) refuse(400, 10021, `The binding ${bad.name} names nothing`);
    // Stricter than Cloudflare is said to be: even a secret stays only if the upload asks for that.
    const kept = (old?.metadata.bindings ?? []).filter(
      ({ type, name }) =>
        metadata.keep_bindings?.includes(type) && !metadata.bindings.some((each) => each.name === name),
    );
    metadata.bindings.push(...kept);
    const code = await form.get(metadata.main_module).text();
    return { ...old, metadata, code, applied: { tag: new_tag ?? applied.tag, classes } };
  }
  const script = "~/workers/scripts/:name";
  on("GET", "~/workers/services/:name", (_, { name }) => ({
    default_environment: {
      environment: "production",
      script: { tag: name, last_deployed_from: workerNamed(name).from },
    },
  }));
  on("GET", "~/workers/scripts", () =>
    Object.entries(account.workers).map(([id, { applied }]) => ({ id, migration_tag: applied.tag })),
  );
  on("PUT", script, async (req, { name }) => {
    const upload = await readUpload(await req.formData(), account.workers[name]);
    account.workers[name] = { exposed: { enabled: true }, ...upload, from: "wrangler" };
    return { deployment_id: newId() };
  });
  on("POST", `${script}/versions`, async (req, { name }) => {
    files.set(name, await readUpload(await req.formData(), workerNamed(name)));
    return { id: randomUUID(), resources: { script: {} } };
  });
  on("GET", `${script}/deployments`, (_, { name }) => workerNamed(name) && { deployments: [] });
  on("POST", `${script}/deployments`, (_, { name }) => {
    account.workers[name] = { ...files.get(name), from: "wrangler" };
  });
  on("PATCH", `${script}/script-settings`, () => undefined);
  on("GET", `${script}/settings`, (_, { name }) => ({
    bindings: workerNamed(name).metadata.bindings.map((each) =>
      each.type === "secret_text" ? { ...each, text: undefined } : each,
    ),
  }));
  on(["PUT", "DELETE"], `${script}/secrets/:secret?`, async (req, { name, secret }) => {
    const { metadata } = Object.assign(workerNamed(name), { from: "api" });
    const added = secret ? [] : [await req.json()];
    metadata.bindings = [...metadata.bindings.filter((each) => each.name !== (secret ?? added[0].name)), ...added];
  });
  on("GET", `${script}/subdomain`, (_, { name }) => workerNamed(name).exposed);
  on("POST", `${script}/subdomain`, async (req, { name }) =>
    Object.assign(workerNamed(name).exposed, await req.json()),
  );
  on("PUT", `${script}/schedules`, async (req, { name }) => {
    workerNamed(name).crons = await req.json();
  });

  const project = "~/pages/projects/:name";
  const projectNamed = (name) =>
    account.projects.find((each) => each.name === name) ?? refuse(404, 8000007, "Not found");
  on("GET", project, (_, { name }) => projectNamed(name));
  on("POST", "~/pages/projects", async (req) => {
    const body = await req.json();
    // Cloudflare adds letters to a name that another account has taken.
    const made = { subdomain: `${body.name}-7xq.pages.dev`, deployment_configs: { production: {}, preview: {} } };
    return add(account.projects, "name", { ...body, ...made });
  });
  on("GET", `${project}/upload-token`, () => ({ jwt: UPLOAD_TOKEN }));
  on("POST", "/pages/assets/check-missing", async (req) =>
    (await req.json()).hashes.filter((hash) => !files.has(hash)),
  );
  on("POST", "/pages/assets/upload", async (req) => {
    for (const { key, value, metadata } of await req.json())
      files.set(key, new Blob([Buffer.from(value, "base64")], { type: metadata.contentType }));
  });
  on("POST", "/pages/assets/upsert-hashes", () => undefined);
  on("POST", `${project}/deployments`, async (req, { name }) => {
    const form = await req.formData();
    if (form.get("branch") !== projectNamed(name).production_branch) return { id: "preview" };
    const bundle = form.get("_worker.bundle");
    const [, boundary] = /^--(.*)\r\n/.exec(await bundle.text());
    const headers = { "Content-Type": `multipart/form-data; boundary=${boundary}` };
    account.site = {
      ...(await readUpload(await new Response(await bundle.arrayBuffer(), { headers }).formData())),
      routes: JSON.parse(await form.get("_routes.json").text()).include,
      headers: await form.get("_headers").text(),
      manifest: JSON.parse(form.get("manifest")),
    };
    return { id: "production", url };
  });
  on("GET", `${project}/deployments/:id`, () => ({
    latest_stage: state.pagesStage ?? { name: "deploy", status: "success" },
  }));

  app.all("/client/v4/*", (c) => {
    state.unknown.push(`${c.req.method} ${c.req.path}`);
    refuse(400, 7003, "No route for that URI");
  });
  app.all("*", async ({ req }) => {
    if (!account.site) return new Response("Nothing is here yet", { status: 522 });
    const { routes, manifest } = account.site;
    if (
      !routes.some((route) => req.path === route || (route.endsWith("*") && req.path.startsWith(route.slice(0, -1))))
    ) {
      return new Response(files.get(manifest[req.path] ?? manifest["/index.html"]));
    }
    const body = req.method === "GET" ? undefined : await req.text();
    const headers = { ...req.header(), "accept-encoding": "identity" };
    const answer = await (await runtime.worker("site")).fetch(req.url, { method: req.method, headers, body });
    return new Response(await answer.text(), { status: answer.status, headers: [...answer.headers] });
  });
  app.onError(({ status = 400, code, message, stack }, c) => {
    if (!code) state.unknown.push(stack);
    return c.json({ success: false, errors: [{ code, message }], result: null }, status);
  });

  const server = createAdaptorServer({ fetch: app.fetch, overrideGlobalObjects: false });
  const url = `http://127.0.0.1:${await listen(server, 0)}`;
  return Object.assign(state, {
    url,
    env: { CLOUDFLARE_API_BASE_URL: `${url}/client/v4`, CLOUDFLARE_API_TOKEN: TOKEN },
    execute,
    dump,
    database: runtime.database,
    /** A Worker's settings and secrets, by name. */
    settingsOf: (name: string) =>
      Object.fromEntries(
        account.workers[name].metadata.bindings.flatMap(({ name, text }) => (text ? [[name, text]] : [])),
      ),
    /** Through the Pages project. The stand-in's own server passes no upgrade on. */
    async openSocket(address: string) {
      const site = await runtime.worker("site");
      return (await site.fetch(address.replace(/^ws/, "http"), { headers: { Upgrade: "websocket" } })).webSocket;
    },
    tick: async () => (await runtime.worker("shirase-consumer")).scheduled({ cron: "* * * * *" }),
    async stop() {
      server.close();
      server.closeAllConnections();
      await runtime.stop();
    },
  });
}
