import { readdir, readFile, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";

/** The bundled libraries' licences ask that their notices go with every copy. */
export async function writeLicenses(file: string, packageDir: string, sources: string[]): Promise<void> {
  // What a library has built into its own `dist` comes with no package.json, and is under that library's notice.
  const own = sources.map((source) => source.replace(/\/dist\/node_modules\/.*/, ""));
  const libraries = new Set(own.flatMap((source) => source.match(/.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? []));
  const notices = [".", ...[...libraries].sort()].map((folder) => noticeOf(resolve(packageDir, folder)));
  await writeFile(file, (await Promise.all(notices)).join("\n"));
}

async function noticeOf(folder: string): Promise<string> {
  const { name, version, license } = JSON.parse(await readFile(join(folder, "package.json"), "utf8"));
  const file = (await readdir(folder)).find((entry) => /^licen[cs]e/i.test(entry));
  const text = file ? await readFile(join(folder, file), "utf8") : "Its package holds no licence text.";
  return `# ${name} ${version} (${license})\n\n${text.trim()}\n`;
}
