import { setTimeout } from "node:timers/promises";
import type { App } from "@shirase/contract/apps";
import { startDemoSite } from "./demo.ts";
import type { DevFlags } from "./dev-command.ts";
import { onLastPort, portOf } from "./loopback.ts";
import { fillSample } from "./sample.ts";
import { bodyOf } from "./stack/http.ts";
import { type Stack, startStack } from "./stack.ts";
import { welcome } from "./welcome.ts";

/** Runs until the process is told to end, on which Miniflare ends workerd. */
export async function runDev(root: string, flags: DevFlags): Promise<void> {
  const stack = await startStack({
    root,
    data: flags.data,
    databases: flags.databases,
    port: flags.port,
    plan: flags.plan,
    vars: flags.var ?? {},
    onLog: (line) => console.error(line),
    onEmail: ({ to, subject, text }) => console.error(`\nE-mail to ${to.join(", ")}: ${subject}\n\n${text}\n`),
    onCrash() {
      console.error("The Workers runtime ended, so the stack has stopped.");
      process.exit(1);
    },
  });
  const demoUrl = await serveDemoSite(stack);
  void runCron(stack, flags.tick * 1000);
  if (flags.sample) {
    console.error("Filling the demo app with sample data…");
    await fillSample(stack);
  }

  if (flags.json) {
    const { url, appId, keys, identitySecret, email, password } = stack;
    console.log(JSON.stringify({ url, appId, keys, identitySecret, email, password }));
  } else {
    await welcome(stack, demoUrl);
  }
}

/** Also makes it the app's site, so that a click on a notification leads there. */
async function serveDemoSite({ url, keys, identitySecret, appId, folder, api }: Stack): Promise<string> {
  const demo = await onLastPort(folder.state.ports.demo, (port) => startDemoSite({ url, keys, identitySecret, port }));
  const app = bodyOf(await api<App>("GET", `/apps/${appId}`));
  if (app.siteUrl === folder.state.siteUrl) {
    folder.save({ siteUrl: bodyOf(await api<App>("PATCH", `/apps/${appId}`, { siteUrl: demo.url })).siteUrl });
  }
  folder.save({ ports: { ...folder.state.ports, demo: portOf(demo.url) } });
  return demo.url;
}

/** Fires at once, for what fell due while the stack was down, and then by the clock, as 09:00 must mean 09:00. */
async function runCron(stack: Stack, periodMs: number): Promise<never> {
  for (;;) {
    await stack.tick().catch((error: Error) => console.error(error.message));
    // A timer may fire a millisecond early, which would be in the minute before.
    await setTimeout(periodMs - (Date.now() % periodMs) + 5);
  }
}
