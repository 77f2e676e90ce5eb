import { type Browser, chromium } from "playwright-core";
import { describeWith, findBrowser } from "./find-browser.ts";

const CHROMIUM = {
  name: "Chromium",
  variable: "CHROMIUM_PATH",
  commands: ["chromium", "chromium-browser", "google-chrome"],
  macPath: "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
};

/** Chromium reads only the last such list, so this one also names what Playwright needs off. */
const UNWANTED_FEATURES = [
  ...["AvoidUnnecessaryBeforeUnloadCheckSync", "DestroyProfileOnBrowserClose", "HttpsUpgrades", "PaintHolding"],
  ...[
    "MediaRouter",
    "LensOverlay",
    "OptimizationHints",
    "NetworkTimeServiceQuerying",
    "AimEnabled",
    "PreconnectToSearch",
  ],
  // Pages of the browser's own, which each new window would load. They take a third of its time.
  ...["WebUIOmniboxPopup", "WebUIOmniboxAimPopup", "WebUIOmniboxFullPopup", "InitialWebUI", "PreloadTopChromeWebUI"],
  "SpareRendererForSitePerProcess",
];

export const describeInChromium = describeWith(CHROMIUM);

/** Headless Chromium that can reach only loopback. It cannot subscribe to push, which needs Google's servers. */
export function launchChromium(): Promise<Browser> {
  return chromium.launch({
    executablePath: findBrowser(CHROMIUM),
    timeout: 90_000,
    args: [
      "--disable-background-networking",
      "--no-proxy-server",
      "--disable-gpu",
      `--disable-features=${UNWANTED_FEATURES}`,
      "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1",
    ],
  });
}
