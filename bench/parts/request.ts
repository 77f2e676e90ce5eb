import { generateKeyPairSync } from "node:crypto";
import { Miniflare } from "miniflare";
import type { Part } from "../rig/bench.ts";
import { bundleForWorkerd } from "../rig/bundle.ts";
import { KEYS, subscriptionOf } from "../rig/devices.ts";
import { atLeast, atMost, noted } from "../rig/figures.ts";
import { alternate, median, medianRatio } from "../rig/samples.ts";
import { CONTENT } from "../rig/send.ts";

export const request: Part = async (bench) => {
  const jwk = generateKeyPairSync("ec", { namedCurve: "P-256" }).privateKey.export({ format: "jwk" });
  const point = Buffer.concat([Buffer.of(4), ...[jwk.x, jwk.y].map((half = "") => Buffer.from(half, "base64url"))]);
  const job = {
    // Requests are built and never sent.
    subscriptions: KEYS.map((_, device) => subscriptionOf("https://push.example.com", device)),
    payload: CONTENT,
    vapid: { jwk, publicKey: point.toString("base64url"), privateKey: jwk.d },
  };
  const workerd = new Miniflare({
    cf: false,
    compatibilityDate: "2026-04-26",
    compatibilityFlags: ["nodejs_compat"],
    modules: [{ type: "ESModule", path: "builders.js", contents: bundleForWorkerd("request-builders.ts") }],
  });
  const timeOf = (builder: string) => async (): Promise<number> => {
    const body = JSON.stringify({ ...job, builder });
    const response = await workerd.dispatchFetch("http://builders.invalid", { method: "POST", body });
    if (!response.ok) throw new Error(await response.text());
    return (await response.json()) as number;
  };

  const times = await alternate(Math.max(5, bench.scaled(21)), {
    shirase: timeOf("shirase"),
    signing: timeOf("shirase, signing each time"),
    pushforge: timeOf("pushforge"),
    block65: timeOf("block65"),
    p256: timeOf("p256"),
  }).finally(() => workerd.dispose());
  const faster = median(times.pushforge) < median(times.block65) ? times.pushforge : times.block65;
  return [
    noted("@shirase/webpush, one request in workerd", median(times.shirase), " µs"),
    noted("@shirase/webpush, if it signed a VAPID token for each", median(times.signing), " µs"),
    noted("@pushforge/builder", median(times.pushforge), " µs"),
    noted("@block65/webcrypto-web-push", median(times.block65), " µs"),
    noted("The bare P-256 work: make a key, import, derive", median(times.p256), " µs"),
    atLeast(1.8, "Speed against the faster library's", medianRatio(faster, times.shirase), "×"),
    atMost(1.7, "Time against the bare P-256 work", medianRatio(times.shirase, times.p256), "×"),
  ];
};
