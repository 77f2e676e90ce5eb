import { expect, onTestFinished, test } from "vitest";
import { shirase } from "../support/cli.ts";
import { callTool } from "../support/mcp.ts";
import { startTestStack } from "../support/stack.ts";

test("the CLI runs a test with UTM tags, and the CLI and MCP find it and give its results", async () => {
  const stack = await startTestStack();
  onTestFinished(() => stack.stop());
  const run = (line: string) =>
    shirase(line.split(" "), { env: { SHIRASE_URL: stack.url, SHIRASE_API_KEY: stack.keys.full } });
  const device = await stack.subscribe({ userId: "ana" });

  await run("apps update --utm shirase/push --attribution-window 2h");
  const variants = '--variant a=One --variant {"name":"b","title":"Two"} --test-share 100% --decide-after 1s';
  const sent = await run(`send --body B ${variants} --spread-over 1s --campaign spring --goal purchase --wait`);
  expect(sent.stdout).toMatch(/Variant [ab] +1 sent, 0 clicked, 0 conversions; purchase rate 0.0%/);
  expect(sent.stdout).toMatch(/Winner +none beyond chance; the rest were given a/);
  expect(JSON.parse(device.messages[0].text).notification.navigate).toContain("utm_medium=push&utm_campaign=spring");
  await stack.api("POST", "/notify", { title: "Other", body: "B" });
  const { data } = JSON.parse((await run("status --search two --from 2020-01-01 --json")).stdout);
  expect(data).toMatchObject([{ campaign: "spring" }]);

  expect((await callTool(stack, "list_notifications", { campaign: "spring" })).data).toEqual(data);
  expect((await callTool(stack, "get_notification", { id: data[0].id })).winner).toEqual({
    name: "a",
    significant: false,
  });
  expect((await stack.api("GET", "/app")).body.attributionWindow).toBe(7200);
});
