import { createServer } from "node:http";
import { listen } from "@shirase/sandbox/loopback";
import { expect, onTestFinished, test } from "vitest";
import { checkService } from "./deployment.ts";

test("a domain that refuses Python's urllib, as Browser Integrity Check does, gets a warning", async () => {
  const server = createServer(({ headers }, response) => {
    if (headers["user-agent"].startsWith("Python-urllib")) response.writeHead(403).end("error code: 1010");
    else response.end('{"status":"ok"}');
  });
  onTestFinished(() => void server.close());
  const checks = await checkService(`http://127.0.0.1:${await listen(server, 0)}`);
  expect(checks.at(-1)).toMatchObject({ result: "warning", fix: expect.stringContaining("Browser Integrity Check") });
});
