import { createServer } from "node:net";
import puppeteer, { type Browser } from "puppeteer-core";
import { listen } from "../../packages/sandbox/src/loopback.ts";
import type { PushService } from "../../packages/sandbox/src/push-service/service.ts";
import { describeWith, findBrowser } from "./find-browser.ts";

const FIREFOX = {
  name: "Firefox",
  variable: "FIREFOX_PATH",
  commands: ["firefox-esr", "firefox"],
  macPath: "/Applications/Firefox.app/Contents/MacOS/firefox",
};

const OFFLINE = {
  "network.captive-portal-service.enabled": false,
  "network.connectivity-service.enabled": false,
  "network.trr.mode": 5,
  "network.dns.disablePrefetch": true,
  "browser.region.network.url": "",
  "browser.region.update.enabled": false,
  "app.normandy.enabled": false,
  "toolkit.telemetry.enabled": false,
  "datareporting.healthreport.uploadEnabled": false,
  "datareporting.policy.dataSubmissionEnabled": false,
  "services.settings.server": "data:,#remote-settings-dummy/v1",
};

export const describeInFirefox = describeWith(FIREFOX);

export interface FirefoxOptions {
  /** Add to the preferences or override them. */
  prefs?: Record<string, unknown>;
  /** A profile to keep between launches. */
  userDataDir?: string;
}

/** Headless Firefox with notifications allowed, which subscribes at `push` and can reach only loopback. */
export async function launchFirefox(
  push: Pick<PushService, "webSocketUrl">,
  options: FirefoxOptions = {},
): Promise<Browser> {
  // Firefox never sends loopback traffic to a proxy, so one that hangs up stops everything else.
  const proxy = createServer((socket) => socket.destroy()).unref();
  const proxyPort = await listen(proxy, 0);
  const browser = await puppeteer.launch({
    browser: "firefox",
    executablePath: findBrowser(FIREFOX),
    userDataDir: options.userDataDir,
    timeout: 90_000,
    args: ["--remote-allow-system-access"],
    env: { ...process.env, MOZ_REMOTE_SETTINGS_DEVTOOLS: "1" },
    extraPrefsFirefox: {
      ...OFFLINE,
      "network.proxy.type": 1,
      "network.proxy.http": "127.0.0.1",
      "network.proxy.http_port": proxyPort,
      "network.proxy.ssl": "127.0.0.1",
      "network.proxy.ssl_port": proxyPort,
      "network.proxy.failover_direct": false,
      "network.proxy.allow_bypass": false,
      "dom.push.serverURL": push.webSocketUrl,
      "dom.push.testing.allowInsecureServerURL": true,
      "dom.push.connection.enabled": true,
      "dom.push.retryBaseInterval": 200,
      "permissions.default.desktop-notification": 1,
      "alerts.useSystemBackend": false,
      ...options.prefs,
    },
  });
  return browser.once("disconnected", () => proxy.close());
}

/** Clicks the newest notification on screen as a person would, and resolves to false if none is showing. */
export async function clickNotification(browser: Browser): Promise<boolean> {
  // Only puppeteer's own connection reaches Firefox's windows, which is why its version is pinned.
  const { connection } = browser as unknown as {
    connection: { send(method: string, params: object): Promise<{ result: BidiResult }> };
  };
  const tree = await connection.send("browsingContext.getTree", { "moz:scope": "chrome" });
  const clicked = await connection.send("script.evaluate", {
    target: { context: tree.result.contexts?.[0]?.context },
    awaitPromise: false,
    expression: `(() => {
      const box = [...Services.wm.getEnumerator("alert:alert")].at(-1)?.document.getElementById("alertBox");
      box?.click();
      return Boolean(box);
    })()`,
  });
  return clicked.result.result?.value === true;
}

interface BidiResult {
  contexts?: { context: string }[];
  result?: { value: unknown };
}
