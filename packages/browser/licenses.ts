import { readdir, readFile, rename, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";

/** The bundled libraries' licences ask that their notices go with every copy. */
export async function writeLicenses(file: string, packageDir: string, sources: string[]): Promise<void> {
  const libraries = new Set(sources.flatMap((source) => source.match(/.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? []));
  const notices = [".", ...[...libraries].sort()].map((folder) => noticeOf(resolve(packageDir, folder)));
  // A pack that runs beside the build must never read half a file.
  const draft = `${file}.${process.pid}`;
  await writeFile(draft, (await Promise.all(notices)).join("\n"));
  await rename(draft, file);
}

async function noticeOf(folder: string): Promise<string> {
  const { name, version, license } = JSON.parse(await readFile(join(folder, "package.json"), "utf8"));
  const file = (await readdir(folder)).find((entry) => /^licen[cs]e/i.test(entry));
  const text = file ? await readFile(join(folder, file), "utf8") : "Its package holds no licence text.";
  return `# ${name} ${version} (${license})\n\n${text.trim()}\n`;
}
