import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { writeLicenses } from "../../packages/browser/licenses.ts";
import type { Part } from "./incremental.ts";
import { ROOT, TOOLCHAIN } from "./parts.ts";

const BUNDLES = ["dist/api", "dist/consumer", "dist/cli"];

/** Made from other parts' output, so it is built after them. */
export const NOTICES: Part = {
  name: "notices",
  inputs: [...BUNDLES, "LICENSE", "package.json", "packages/browser/licenses.ts", ...TOOLCHAIN],
  folder: ".",
  build: writeNotices,
};

/** For the libraries inside the Workers and the command. esbuild heads each file that it bundles with its path. */
function writeNotices(outDir: string): Promise<void> {
  const bundles = BUNDLES.flatMap((folder) =>
    readdirSync(join(ROOT, folder)).map((file) => join(ROOT, folder, file)),
  ).filter((file) => file.endsWith(".js"));
  const sources = bundles.flatMap(
    (file) => readFileSync(file, "utf8").match(/(?<=^\/\/ (\.\.\/)*)([\w/-]+\/)?node_modules\/\S+$/gm) ?? [],
  );
  return writeLicenses(join(outDir, "licenses.txt"), ROOT, sources);
}
