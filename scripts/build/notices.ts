import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { writeLicenses } from "../../packages/browser/licenses.ts";
import { ROOT } from "./parts.ts";

/** For the libraries inside the Workers and the command. esbuild heads each file that it bundles with its path. */
export function writeNotices(): Promise<void> {
  const bundles = ["dist/api", "dist/consumer", "dist/cli"]
    .flatMap((folder) => readdirSync(join(ROOT, folder)).map((file) => join(ROOT, folder, file)))
    .filter((file) => file.endsWith(".js"));
  const sources = bundles.flatMap(
    (file) => readFileSync(file, "utf8").match(/(?<=^\/\/ (\.\.\/)*)([\w/-]+\/)?node_modules\/\S+$/gm) ?? [],
  );
  return writeLicenses(join(ROOT, "dist/licenses.txt"), ROOT, sources);
}
