import { expect, onTestFinished, test } from "vitest";
import { shirase } from "../support/cli.ts";
import { callTool } from "../support/mcp.ts";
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
  expect(await callTool(stack, "cancel_by_replace_key", { replaceKey: "cart" })).toEqual({ canceled: 1, more: false });
});
