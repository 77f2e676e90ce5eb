import { readdir, readFile, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import type { Metafile } from "esbuild";

/** The bundled libraries' licences ask that their notices go with every copy. */
export async function writeLicenses(file: string, packageDir: string, builds: Metafile[]): Promise<void> {
  const sources = builds.flatMap(({ inputs }) => Object.keys(inputs));
  const libraries = new Set(sources.flatMap((source) => source.match(/.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? []));
  const notices = [".", ...[...libraries].sort()].map((folder) => noticeOf(resolve(packageDir, folder)));
  await writeFile(file, (await Promise.all(notices)).join("\n"));
}

async function noticeOf(folder: string): Promise<string> {
  const { name, version, license } = JSON.parse(await readFile(join(folder, "package.json"), "utf8"));
  const file = (await readdir(folder)).find((entry) => /^licen[cs]e/i.test(entry));
  if (!file) throw new Error(`${name} is bundled, but has no licence file to go along.`);
  return `# ${name} ${version} (${license})\n\n${(await readFile(join(folder, file), "utf8")).trim()}\n`;
}
