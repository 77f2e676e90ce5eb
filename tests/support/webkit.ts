import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { vi } from "vitest";
import { freePort, LOOPBACK } from "../../packages/sandbox/src/loopback.ts";
import { describeWith, findBrowser } from "./find-browser.ts";

const WEBKIT = {
  name: "WebKit",
  variable: "WEBKIT_DRIVER_PATH",
  commands: ["WebKitWebDriver"],
  packages: "webkit2gtk-driver xvfb",
};
const PATIENCE = { timeout: 30_000, interval: 50 };

export const describeInWebKit = describeWith(WEBKIT);

export type WebKit = Awaited<ReturnType<typeof launchWebKit>>;

/** WebKitGTK on a screen of its own, driven by plain WebDriver. */
export async function launchWebKit() {
  const home = mkdtempSync(join(tmpdir(), "shirase-webkit-"));
  const output: string[] = [];
  const started: { child: ChildProcess; closed: Promise<unknown> }[] = [];

  async function start(command: string, args: string[], env = {}) {
    const child = spawn(command, args, { env: { PATH: process.env.PATH, HOME: home, ...env } });
    await once(child, "spawn");
    started.push({ child, closed: once(child, "close") });
    for (const input of [child.stdout, child.stderr])
      createInterface({ input }).on("line", (line) => output.push(line));
  }

  /** The browser ends with its screen. It shares the driver's pipes, so they close when all of it has gone. */
  async function close() {
    for (const { child } of started) child.kill();
    await Promise.all(started.map(({ closed }) => closed));
    rmSync(home, { recursive: true, force: true });
  }

  const port = await freePort();
  async function call<Value>(path: string, body?: object): Promise<Value> {
    const response = await fetch(`http://${LOOPBACK}:${port}${path}`, {
      method: body ? "POST" : "GET",
      body: JSON.stringify(body),
      signal: AbortSignal.timeout(PATIENCE.timeout),
    });
    const { value } = await response.json();
    if (!response.ok) throw new Error(`${value.error}: ${value.message}`);
    return value;
  }

  try {
    await start("Xvfb", ["-displayfd", "1", "-nolisten", "tcp"]);
    const screen = await vi.waitUntil(() => output.find((line) => /^\d+$/.test(line)), PATIENCE);
    await start(findBrowser(WEBKIT), [`--host=${LOOPBACK}`, `--port=${port}`], {
      DISPLAY: `:${screen}`,
      // The browser then names its language "C", which is no language tag.
      LANG: "C.UTF-8",
      TZ: "Asia/Tokyo",
      WEBKIT_DISABLE_COMPOSITING_MODE: "1",
      // Otherwise GTK starts a bus, which would outlive the test.
      DBUS_SESSION_BUS_ADDRESS: "disabled:",
    });
    await vi.waitFor(() => call("/status"), PATIENCE);
    const { sessionId } = await call<{ sessionId: string }>("/session", { capabilities: {} });
    const command = <Value>(path: string, body?: object) => call<Value>(`/session/${sessionId}${path}`, body);
    return { command, close };
  } catch (error) {
    await close();
    throw new Error([`WebKit did not start: ${error}`, ...output].join("\n"), { cause: error });
  }
}
