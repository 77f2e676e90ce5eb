import { execFile } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { text } from "node:stream/consumers";
import { promisify } from "node:util";
import { build } from "esbuild";
import { Miniflare } from "miniflare";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import * as shapes from "../../packages/sdk/src/shapes.ts";
import { startTestStack, type TestStack } from "../support/stack.ts";

const PACKAGES = ["sdk", "browser", "webpush"];
const WAIT = { timeout: 30_000 };
const scratch = mkdtempSync(join(tmpdir(), "shirase-packages-"));
const project = join(scratch, "project");
const receiver = createServer();

let stack: TestStack;
let webhook: { body: string; headers: object; secret: string };

async function run(cwd: string, command: string, args: string[], env = {}) {
  const options = { cwd, env: { ...process.env, ...env } };
  return (await promisify(execFile)(command, args, options).catch((error) => expect.fail(error.message + error.stdout)))
    .stdout;
}

function node(code: string) {
  return run(project, process.execPath, ["--input-type=module", "--eval", code], {
    SHIRASE_URL: stack.url,
    SHIRASE_API_KEY: stack.keys.full,
    SHIRASE_PUBLIC_KEY: stack.keys.subscribe,
    SHIRASE_WEBHOOK_SECRET: webhook.secret,
  });
}

const tsc = (...args: string[]) =>
  run(project, resolve("node_modules/.bin/tsc"), ["--noEmit", "--strict", "--module", "nodenext", ...args]);
const samplesIn = (page: string) =>
  [...readFileSync(page, "utf8").matchAll(/^```[jt]s\n(.*?)^```$/gms)].map(([, code]) => code).join("\n");

/** From a copy, since packing rewrites package.json for a moment and other tests read it. */
async function install() {
  const checkout = join(scratch, "checkout");
  cpSync("tests/consumer", project, { recursive: true });
  cpSync("tsconfig.base.json", join(checkout, "tsconfig.base.json"));
  symlinkSync(resolve("node_modules"), join(checkout, "node_modules"));
  await Promise.all(
    PACKAGES.map((name) => {
      cpSync(`packages/${name}`, join(checkout, "packages", name), { recursive: true });
      return run(join(checkout, "packages", name), "npm", ["pack", "--offline", "--pack-destination", project]);
    }),
  );
  writeFileSync(join(project, "package.json"), '{"type": "module"}');
  const tarballs = readdirSync(project).filter((file) => file.endsWith(".tgz"));
  await run(project, "npm", ["install", "--offline", "--no-audit", "--cache", join(scratch, "cache"), ...tarballs]);
}

async function start() {
  await once(receiver.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${receiver.address().port}`;
  stack = await startTestStack({ vars: { EXTRA_WEBHOOK_ORIGINS: url } });
  return url;
}

beforeAll(async () => {
  const [url] = await Promise.all([start(), install()]);
  const { id, secret } = (await stack.api("POST", "/webhooks", { url, events: ["quota.warning"] })).body;
  const [[request, response]] = await Promise.all([
    once(receiver, "request"),
    stack.api("POST", `/webhooks/${id}/test`),
  ]);
  webhook = { body: await text(request), headers: request.headers, secret };
  response.end();
}, 240_000);

afterAll(async () => {
  receiver.close();
  await stack?.stop();
  rmSync(scratch, { recursive: true });
});

test("each package brings its README and licence, and no source or dependency", () => {
  expect(readdirSync(join(project, "node_modules"))).toEqual([".package-lock.json", "@shirase"]);
  for (const name of PACKAGES) {
    expect(readdirSync(join(project, "node_modules/@shirase", name))).toEqual([
      "LICENSE",
      "README.md",
      "dist",
      "package.json",
    ]);
  }
});

test("their types stand alone, and catch mistakes", async () => {
  expect(await tsc("--types", "", "typed.ts")).toBe("");
});

test("the SDK's types are the contract's, need no DOM, and fit the manual's samples", async () => {
  const checks = Object.keys(shapes).map((name) => `true satisfies Same<packed.${name}, source.${name}>;`);
  const same = `import type * as packed from "@shirase/sdk";
    import type * as source from ${JSON.stringify(resolve("packages/sdk/src/shapes.ts"))};
    type Same<A, B> = [A, keyof A] extends [B, keyof B] ? ([B, keyof B] extends [A, keyof A] ? true : false) : false;`;
  writeFileSync(join(project, "same.ts"), [same, ...checks].join("\n"));
  writeFileSync(join(project, "manual.js"), samplesIn("docs/sdk.md"));
  const forNode = [
    "--lib",
    "es2023",
    "--types",
    "node",
    "--typeRoots",
    resolve("node_modules/@types"),
    "--skipLibCheck",
  ];
  expect(await tsc(...forNode, "--allowImportingTsExtensions", "--allowJs", "--checkJs", "same.ts", "manual.js")).toBe(
    "",
  );
});

const RUNTIMES = {
  Node: async (input) =>
    JSON.parse(await node(`import { tour } from "./tour.js"; console.log(JSON.stringify(await tour(${input})))`)),
  async workerd(input) {
    const { outputFiles } = await build({
      entryPoints: [join(project, "tour.js")],
      bundle: true,
      format: "esm",
      write: false,
    });
    const worker = new Miniflare({
      modules: true,
      script: outputFiles[0].text,
      compatibilityDate: "2026-04-26",
      cf: false,
    });
    onTestFinished(() => worker.dispose());
    return (await worker.dispatchFetch("http://worker/", { method: "POST", body: input })).json();
  },
};

test.each(Object.keys(RUNTIMES))(
  "in %s the SDK delivers a push, pages, signs a token and verifies a real webhook",
  async (userId) => {
    const device = await stack.subscribe({ userId });
    const input = { url: stack.url, apiKey: stack.keys.full, publicKey: stack.keys.subscribe, userId, webhook };
    expect(await RUNTIMES[userId](JSON.stringify(input))).toEqual({
      queued: 1,
      scopes: 3,
      user: userId,
      refusal: "NOT_FOUND",
      event: "webhook.test",
    });
    await expect
      .poll(() => device.messages.map(({ text }) => JSON.parse(text).notification), WAIT)
      .toMatchObject([{ title: "知らせ", body: userId }]);
  },
);

test("the samples in the SDK's manual and README run", async () => {
  const device = await stack.subscribe({ userId: "u42" });
  const delivery = `new Request("http://site/", ${JSON.stringify({ method: "POST", ...webhook })})`;
  const said = await node(`${samplesIn("docs/sdk.md")}\nawait receive(${delivery});`);
  expect(said).toContain("MISSING_FIELDS 400 body\n");
  expect(said).toContain(`${webhook.headers["webhook-id"]} webhook.test`);
  expect((await stack.api("GET", "/users/u42/reminders")).body.data).toMatchObject([{ label: "lunch" }]);
  await node(samplesIn("packages/sdk/README.md"));
  await expect.poll(() => device.messages.length, WAIT).toBe(2);
});

test("the sample in the Web Push README reaches a device", async () => {
  const keys = await (await import("@shirase/webpush")).generateVapidKeys();
  const device = stack.push.addDevice(keys.publicKey);
  const sample = samplesIn("packages/webpush/README.md").replace("await generateVapidKeys()", JSON.stringify(keys));
  expect(
    await node(`const subscription = ${JSON.stringify(device.subscription)};\n${sample}console.log(response.status)`),
  ).toMatch(/201/);
  await expect.poll(() => device.messages.map(({ text }) => text), WAIT).toEqual(['{"title":"Hello"}']);
});

test("the browser package can be imported on a server, and bundles with its worker and its lazy parts", async () => {
  const onServer = 'import { init } from "@shirase/browser"; try { init({}) } catch ({ code }) { console.log(code) }';
  expect(await node(onServer)).toBe("UNSUPPORTED\n");
  const contents = 'export { init } from "@shirase/browser"; import "@shirase/browser/worker";';
  const { outputFiles } = await build({
    stdin: { contents, resolveDir: project },
    bundle: true,
    format: "esm",
    write: false,
  });
  for (const part of ["notificationclick", "customElements.define", "read-all"])
    expect(outputFiles[0].text.includes(part), part).toBe(true);

  const hooks = { contents: 'export { useInbox } from "@shirase/browser/react";', resolveDir: project };
  const withReact = await build({ stdin: hooks, bundle: true, format: "esm", external: ["react"], write: false });
  expect(withReact.outputFiles[0].text).toContain('from "react"');
});
