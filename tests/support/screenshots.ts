// Renews the landing page's pictures and the README's, from a stack with the sample in it. Needs Chromium.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Page } from "playwright-core";
import { fillSample } from "../../packages/sandbox/src/sample.ts";
import { bodyOf } from "../../packages/sandbox/src/stack/http.ts";
import { ROOT } from "../../scripts/build/parts.ts";
import { launchChromium } from "./chromium.ts";
import { startTestStack } from "./stack.ts";

async function capture(page: Page, format: "webp" | "png", scale: number): Promise<Buffer> {
  const session = await page.context().newCDPSession(page);
  const clip = { x: 0, y: 0, width: 1280, height: 800, scale };
  return Buffer.from((await session.send("Page.captureScreenshot", { format, quality: 70, clip })).data, "base64");
}

const [stack, browser] = await Promise.all([startTestStack(), launchChromium()]);
try {
  await fillSample(stack);
  const sent = bodyOf(await stack.api<{ data: { id: string }[] }>("GET", "/notifications?status=done&limit=10"));
  const paths = {
    overview: "",
    compose: "/compose",
    journey: "/journeys/edit?label=sample-abandoned-cart",
    notification: `/notifications/${sent.data.at(-1)?.id}`,
  };
  for (const colorScheme of ["light", "dark"] as const) {
    const page = await browser.newPage({
      colorScheme,
      viewport: { width: 1280, height: 800 },
      reducedMotion: "reduce",
      extraHTTPHeaders: { Cookie: stack.cookie },
    });
    for (const [name, path] of Object.entries(paths)) {
      await page.goto(`${stack.url}/apps/${stack.appId}${path}`, { waitUntil: "networkidle" });
      if (name === "compose") {
        await page.getByLabel("Title", { exact: true }).fill("Miso soup in ten minutes");
        await page.getByLabel("Message", { exact: true }).fill("Five ingredients, one pot. Tonight's recipe is ready.");
        await page.getByLabel("Message", { exact: true }).blur();
      }
      // The charts and the preview settle a moment after their data has come.
      await page.waitForTimeout(1200);
      writeFileSync(
        join(ROOT, `dashboard/site/pictures/${name}-${colorScheme}.webp`),
        await capture(page, "webp", 1.5),
      );
      if (name === "overview" && colorScheme === "light") {
        writeFileSync(join(ROOT, "docs/dashboard.png"), await capture(page, "png", 1));
      }
    }
  }
} finally {
  await Promise.all([browser.close(), stack.stop()]);
}
