import { type Browser, chromium } from "playwright-core";
import { describeWith, findBrowser } from "./find-browser.ts";

const CHROMIUM = {
  name: "Chromium",
  variable: "CHROMIUM_PATH",
  commands: ["chromium", "chromium-browser", "google-chrome"],
  macPath: "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
};

export const describeInChromium = describeWith(CHROMIUM);

/** Headless Chromium that can reach only loopback. It cannot subscribe to push, which needs Google's servers. */
export function launchChromium(): Promise<Browser> {
  return chromium.launch({
    executablePath: findBrowser(CHROMIUM),
    timeout: 90_000,
    args: [
      "--disable-background-networking",
      "--no-proxy-server",
      "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1",
    ],
  });
}
