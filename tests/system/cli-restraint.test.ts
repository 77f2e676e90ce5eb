import { expect, onTestFinished, test } from "vitest";
import { shirase } from "../support/cli.ts";
import { startTestStack } from "../support/stack.ts";

test("the CLI sets caps and sends into a digest, and the CLI and MCP cancel by a replace key", async () => {
  const stack = await startTestStack();
  onTestFinished(() => stack.stop());
  const run = (line: string) =>
    shirase(line.split(" "), { env: { SHIRASE_URL: stack.url, SHIRASE_API_KEY: stack.keys.full } });
  const json = async (line: string) => JSON.parse((await run(`${line} --json`)).stdout);
  const send = "send --title T --body B --user ana";
  await stack.subscribe({ userId: "ana" });

  expect((await run("apps update --cap 5/1d --cap 1/90m:offers,news")).stdout).toContain("5/1d 1/90m:offers,news");
  const digested = await run(`${send} --digest-key likes --digest-window 1h --actor bo --bypass-caps --wait --json`);
  expect(digested.code).toBe(0);
  expect(JSON.parse(digested.stdout)).toMatchObject({
    counts: { skipped: 1 },
    payload: { bypassCaps: true, digest: { key: "likes", window: 3600, actor: "bo" } },
  });

  await run(`${send} --user bo --replace-key cart --in 1h`);
  expect(await json("cancel --replace-key cart --user ana")).toEqual({ canceled: 1, more: false });
  const params = { name: "cancel_by_replace_key", arguments: { replaceKey: "cart" } };
  const response = await fetch(`${stack.url}/mcp`, {
    method: "POST",
    headers: {
      Authorization: `Bearer ${stack.keys.notify}`,
      "Content-Type": "application/json",
      Accept: "application/json, text/event-stream",
    },
    body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params }),
  });
  expect(await response.text()).toContain('"structuredContent":{"canceled":1,"more":false}');
});
