import { createServer } from "node:http";
import { listen } from "@shirase/sandbox/loopback";

/** What has arrived for the devices that are expected. Times are Unix milliseconds. */
export interface Tally {
  reached: number;
  repeats: number;
  firstAt: number;
  lastAt: number;
  /** The latest push. */
  sample?: { device: number; body: Uint8Array };
}

/** With `expect`, a new tally starts, for the devices numbered below it. Either way the tally is sent back. */
export type Order = { expect?: number };
/** `single` is a push to a device that is not among the expected. */
export type News = { port: number } | { tally: Tally } | { single: number; at: number };

const tell = (news: News): void => void process.send?.(news);

let seen = new Uint8Array();
let tally: Tally = { reached: 0, repeats: 0, firstAt: 0, lastAt: 0 };

function note(device: number, body: Uint8Array): void {
  const at = Date.now();
  if (device >= seen.length) {
    tell({ single: device, at });
    return;
  }
  tally[seen[device] ? "repeats" : "reached"]++;
  seen[device] = 1;
  tally.firstAt ||= at;
  tally.lastAt = at;
  tally.sample = { device, body };
}

const server = createServer({ keepAliveTimeout: 0 }, (request, response) => {
  const chunks: Buffer[] = [];
  request.on("data", (chunk: Buffer) => chunks.push(chunk));
  request.on("end", () => {
    const { authorization, ttl, "content-encoding": encoding } = request.headers;
    const isPush = authorization?.startsWith("vapid t=") && ttl && encoding === "aes128gcm";
    if (isPush) note(Number.parseInt(request.url?.slice(1) ?? "", 10), Buffer.concat(chunks));
    response.writeHead(isPush ? 201 : 400, { "Content-Length": 0 }).end();
  });
});

process.on("message", ({ expect }: Order) => {
  if (expect !== undefined) [seen, tally] = [new Uint8Array(expect), { reached: 0, repeats: 0, firstAt: 0, lastAt: 0 }];
  tell({ tally });
});
process.on("disconnect", () => process.exit());
tell({ port: await listen(server, 0) });
