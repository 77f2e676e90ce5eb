import { execFile } from "node:child_process";
import { createWriteStream, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { promisify } from "node:util";
import { createGzip } from "node:zlib";
import type { Stats } from "@shirase/contract/stats";
import { ROOT } from "../../scripts/build/parts.ts";
import type { Bench, Part } from "../rig/bench.ts";
import { subscriptionOf } from "../rig/devices.ts";
import { atMost, figure, noted, under } from "../rig/figures.ts";
import { progress } from "../rig/progress.ts";

/** Makes the command say, as it ends, the most memory that it ever held, in kilobytes. */
const REPORT_PEAK = 'data:text/javascript,process.on("exit",()=>console.error("peak",process.resourceUsage().maxRSS))';

/** OneSignal's export: one row in four has a user and tags, and one in twenty is unsubscribed. */
function* exportOf(origin: string, rows: number): Generator<string> {
  yield "id,identifier,language,device_type,tags,created_at,invalid_identifier,external_user_id,timezone_id,web_auth,web_p256\n";
  for (let start = 0; start < rows; start += 1000) {
    yield Array.from({ length: Math.min(1000, rows - start) }, (_, offset) => {
      const n = start + offset;
      const { endpoint, keys } = subscriptionOf(origin, n);
      const [user, tags] = n % 4 ? ["", "{}"] : [`user-${n}`, '"{""plan"":""pro""}"'];
      return `${n},${endpoint},en,5,${tags},1700000000,${n % 20 ? "f" : "t"},${user},Asia/Tokyo,${keys.auth},${keys.p256dh}\n`;
    }).join("");
  }
}

async function measure(bench: Bench, rows: number): Promise<{ rows: number; seconds: number; megabytes: number }> {
  const stack = await bench.stack();
  const folder = mkdtempSync(join(tmpdir(), "shirase-import-"));
  try {
    const file = join(folder, "export.csv.gz");
    progress(`importing ${figure(rows)} rows`);
    await pipeline(exportOf(bench.sink.url, rows), createGzip({ level: 1 }), createWriteStream(file));

    const started = performance.now();
    const { stdout, stderr } = await promisify(execFile)(
      process.execPath,
      ["--import", REPORT_PEAK, join(ROOT, "dist/cli/shirase.js"), "import", file, "--json"],
      { env: { SHIRASE_URL: stack.url, SHIRASE_API_KEY: stack.keys.full } },
    );
    const seconds = (performance.now() - started) / 1000;

    const { activeSubscribers } = await stack.call<Stats>("GET", "/stats");
    if (JSON.parse(stdout).created !== rows || activeSubscribers !== rows - Math.ceil(rows / 20))
      throw new Error(`${rows} rows gave ${activeSubscribers} active subscribers and the report ${stdout}`);
    return { rows, seconds, megabytes: (Number(/^peak (\d+)$/m.exec(stderr)?.[1]) * 1024) / 1e6 };
  } finally {
    rmSync(folder, { recursive: true });
  }
}

export const importRows: Part = async (bench) => {
  const few = await measure(bench, bench.scaled(100_000));
  const many = await measure(bench, bench.scaled(1_000_000));
  return [
    ...[few, many].flatMap(({ rows, seconds, megabytes }) => [
      noted(`shirase import, ${figure(rows)} rows`, seconds, " s"),
      under(200, "Its peak memory", megabytes, " MB"),
    ]),
    atMost(
      1.5,
      "Time for a row, the larger against the smaller",
      many.seconds / many.rows / (few.seconds / few.rows),
      "×",
    ),
  ];
};
