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

const NOT_AN_INPUT = /^(node_modules|dist|\..*)$|\.test\.tsx?$/;

/**
 * Resolves to whether there was work to do. The part is built aside, and then moved in file by file with its stamp
 * last. So builds may run at once or be killed, with no lock to wait for, and dist/ never holds half a file.
 */
export async function buildIfChanged(root: string, part: Part): Promise<boolean> {
  const work = join(root, "dist", ".build");
  const target = join(root, "dist", part.folder);
  const stampPath = join(work, `${part.name}.json`);
  const inputs = fingerprint(root, part.inputs);
  const last = existsSync(stampPath) ? (JSON.parse(readFileSync(stampPath, "utf8")) as Stamp) : undefined;
  if (last?.inputs === inputs && last.files.every((file) => existsSync(join(target, file)))) return false;

  mkdirSync(work, { recursive: true });
  const scratch = mkdtempSync(join(work, `${part.name}-`));
  try {
    const outDir = join(scratch, "out");
    mkdirSync(outDir);
    await part.build(outDir);
    const files = filesUnder(outDir, () => false).map((file) => relative(outDir, file));
    for (const file of files) move(join(outDir, file), join(target, file));
    for (const file of last?.files ?? []) if (!files.includes(file)) rmSync(join(target, file), { force: true });
    writeFileSync(join(scratch, "stamp"), JSON.stringify({ inputs, files } satisfies Stamp));
    move(join(scratch, "stamp"), stampPath);
    return true;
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
