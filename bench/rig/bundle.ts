import { join } from "node:path";
import { buildSync } from "esbuild";

/** A file of bench/workerd with all that it imports, as one module. */
export function bundleForWorkerd(file: string): string {
  const { outputFiles } = buildSync({
    entryPoints: [join(import.meta.dirname, "../workerd", file)],
    bundle: true,
    write: false,
    format: "esm",
    conditions: ["workerd", "worker", "browser"],
    external: ["node:*"],
  });
  return outputFiles.map(({ text }) => text).join("");
}
