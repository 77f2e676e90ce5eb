import { setImmediate } from "node:timers/promises";
import { Validator } from "@seriousme/openapi-schema-validator";
import { Ajv2020 } from "ajv/dist/2020.js";
import addFormats from "ajv-formats";
import { beforeAll, expect, test } from "vitest";
import { createApi } from "../../workers/api/src/app.ts";
import { startTestStack, type TestStack } from "../support/stack.ts";

const HELLO = { title: "Hello", body: "World" };
const NEXT_WEEK = new Date(Date.now() + 7 * 86_400_000).toISOString().slice(0, 10);

let stack: TestStack;
let document: Record<string, object>;
let operations: Record<string, unknown>[];

beforeAll(async () => {
  stack = await startTestStack();
  document = await (await fetch(`${stack.url}/openapi.json`)).json();
  const validator = new Validator();
  const { paths } = validator.resolveRefs({ specification: structuredClone(document) });
  operations = Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) => ({ path, method: method.toUpperCase(), ...operation })),
  );
  return () => stack.stop();
});

const ajv = addFormats(new Ajv2020({ allowUnionTypes: true, code: { optimize: false } }));
const operation = (id: string) => operations.find(({ operationId }) => operationId === id);
const schemaOf = (message) => message?.content?.["application/json"].schema;
const faults = (schema, value) => (ajv.validate(schema, value) ? "" : ajv.errorsText());

test("the document is valid OpenAPI 3.1, and names the service's own URL", async () => {
  const validator = new Validator();
  expect(await validator.validate(structuredClone(document))).toEqual({ valid: true });
  expect(validator.version).toBe("3.1");
  expect(document.servers).toEqual([{ url: stack.url }]);
  expect(
    operations.filter(({ tags }) => tags.length !== 1).map(({ path }) => path),
    "Add them to TAGS",
  ).toEqual([]);
  expect(new Set(operations.map(({ operationId }) => operationId)).size).toBe(operations.length);
});

test("every schema in it compiles, and every path parameter is declared", async () => {
  for (const { path, parameters, requestBody, responses } of operations) {
    const messages = [requestBody, ...Object.values(responses)];
    for (const schema of [...parameters.map(({ schema }) => schema), ...messages.map(schemaOf)])
      ajv.compile(schema ?? {});
    const declared = parameters.filter((parameter) => parameter.in === "path").map(({ name }) => `{${name}}`);
    expect(declared).toEqual(path.match(/\{\w+\}/g) ?? []);
    // The stack is in this process, and drops its connections if it is kept waiting.
    await setImmediate();
  }
});

test("it has every route that the Worker serves, and no other", () => {
  const documented = operations.map(({ method, path }) => `${method} ${path.replace(/\{(\w+)\}/g, ":$1")}`);
  const served = createApi({})
    .routes.map(({ method, path }) => `${method} ${path}`)
    .filter((route) => !route.startsWith("OPTIONS") && !documented.includes(route))
    .filter((route) => !documented.includes(route.replace("/apps/:appId/", "/")));
  expect([...new Set(served)].sort()).toEqual([
    "ALL /*",
    "ALL /api/auth/*",
    "ALL /mcp",
    "GET /api/socket",
    "GET /openapi.json",
    "POST /api/onesignal/notifications",
    "POST /api/stripe/webhook",
  ]);
  expect(createApi({}).routes.map(({ method, path }) => `${method} ${path}`)).toEqual(
    expect.arrayContaining(documented),
  );
});

test("each read answers as the document says, with the weakest key that it names and with none", async () => {
  await stack.subscribe({ userId: "u1" });
  await stack.api("POST", "/notify", HELLO);
  const keys = { subscribe_only: stack.keys.subscribe, notify: stack.keys.notify, full: stack.keys.full };
  const reads = operations.filter(
    ({ method, path, security: [needs] }) =>
      method === "GET" && needs?.apiKey && !needs.userToken && !/\{(?!userId)/.test(path),
  );
  expect(reads.length).toBeGreaterThan(12);
  for (const { path, security, responses } of reads) {
    const url = stack.url + path.replace("{userId}", "u1").replace(/\/trace$/, "$&?userId=u1");
    for (const [status, headers] of [
      [200, { Authorization: `Bearer ${keys[security[0].apiKey[0]]}` }],
      [401, {}],
    ]) {
      const response = await fetch(url, { headers });
      expect([path, response.status, faults(schemaOf(responses[status]), await response.json())]).toEqual([
        path,
        status,
        "",
      ]);
    }
  }
});

test.each([
  [HELLO, true],
  [{ ...HELLO, to: { tags: { any: ["a"] } }, ttl: 60, data: [null], sendAt: `${NEXT_WEEK}T09:00:00+09:00` }, true],
  [{ title: "Hello" }, false],
  [{ title: "Hello", vars: {} }, false],
  [{ ...HELLO, too: { userIds: ["u1"] } }, false],
  [{ ...HELLO, to: { userIds: [] } }, false],
  [{ ...HELLO, ttl: 0 }, false],
])("the document and the API agree on %j", async (body, accepted) => {
  expect(faults(schemaOf(operation("notify").requestBody), body) === "").toBe(accepted);
  expect((await stack.api("POST", "/notify", body)).status === 202).toBe(accepted);
});

test("it describes an import's rows, a send's header and what a field means", () => {
  expect(schemaOf(operation("importUsers").requestBody).properties.users.items.properties).toHaveProperty("reminders");
  expect(operation("notify").parameters).toMatchObject([{ name: "Idempotency-Key", in: "header", required: false }]);
  const { ttl, localTime, to } = schemaOf(operation("notify").requestBody).properties;
  expect([ttl, localTime, to].map(({ description }) => description)).toEqual([
    expect.stringContaining("Seconds"),
    expect.stringContaining("own zone"),
    expect.stringContaining("everyone"),
  ]);
});
