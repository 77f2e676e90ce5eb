import { createHash } from "node:crypto";
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname, join, relative } from "node:path";

export interface Part {
  name: string;
  /** Files and folders, from the root. The part is built again when the content of any of them changes. */
  inputs: string[];
  /** Its folder in dist/, which parts may share. */
  folder: string;
  build(outDir: string): Promise<void>;
}

interface Stamp {
  inputs: string;
  files: string[];
}

const WORK = "dist/.build";
const NOT_AN_INPUT = /^(node_modules|dist|\..*)$|\.test\.tsx?$/;

/** How long the lock of a killed build holds up the next. Lower, and a live build on a busy machine could lose its own. */
const STALE_LOCK_MS = 10_000;

/** Resolves to whether there was work to do. Processes that want the same part take turns, so one builds it for all. */
export async function buildIfChanged(root: string, part: Part): Promise<boolean> {
  if (isCurrent(root, part)) return false;
  const { lock } = await import("proper-lockfile");
  mkdirSync(join(root, WORK), { recursive: true });
  const unlock = await lock(stampPath(root, part), {
    realpath: false,
    stale: STALE_LOCK_MS,
    retries: { retries: 3000, factor: 1, minTimeout: 100 },
    onCompromised: (error) => console.error(`The build of ${part.name} lost its lock: ${error.message}`),
  });
  try {
    if (isCurrent(root, part)) return false;
    await rebuild(root, part);
    return true;
  } finally {
    // A lock that was lost has been reported above.
    await unlock().catch(() => undefined);
  }
}

function stampPath(root: string, part: Part): string {
  return join(root, WORK, `${part.name}.json`);
}

function readStamp(root: string, part: Part): Stamp | undefined {
  const path = stampPath(root, part);
  return existsSync(path) ? (JSON.parse(readFileSync(path, "utf8")) as Stamp) : undefined;
}

function isCurrent(root: string, part: Part): boolean {
  const stamp = readStamp(root, part);
  return (
    stamp?.inputs === fingerprint(root, part.inputs) &&
    stamp.files.every((file) => existsSync(join(root, "dist", part.folder, file)))
  );
}

/** Builds aside and moves in file by file, the stamp last, so that dist/ never holds half a file. */
async function rebuild(root: string, part: Part): Promise<void> {
  const target = join(root, "dist", part.folder);
  const inputs = fingerprint(root, part.inputs);
  const last = readStamp(root, part);
  const scratch = mkdtempSync(join(root, WORK, `${part.name}-`));
  try {
    const outDir = join(scratch, "out");
    mkdirSync(outDir);
    await part.build(outDir);
    const files = filesUnder(outDir, () => false).map((file) => relative(outDir, file));
    for (const file of files) move(join(outDir, file), join(target, file));
    for (const file of last?.files ?? []) if (!files.includes(file)) rmSync(join(target, file), { force: true });
    writeFileSync(join(scratch, "stamp"), JSON.stringify({ inputs, files } satisfies Stamp));
    move(join(scratch, "stamp"), stampPath(root, part));
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

function fingerprint(root: string, inputs: string[]): string {
  const hash = createHash("sha256");
  for (const file of inputs.flatMap((input) => filesUnder(join(root, input), (name) => NOT_AN_INPUT.test(name)))) {
    hash.update(`\0${relative(root, file)}\0`).update(readFileSync(file));
  }
  return hash.digest("hex");
}

function filesUnder(path: string, skip: (name: string) => boolean): string[] {
  if (!statSync(path).isDirectory()) return [path];
  return readdirSync(path)
    .sort()
    .flatMap((name) => (skip(name) ? [] : filesUnder(join(path, name), skip)));
}

function move(from: string, to: string): void {
  mkdirSync(dirname(to), { recursive: true });
  renameSync(from, to);
}
