import { readFile } from "node:fs/promises";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { type BuildOptions, build, type Plugin, transform } from "esbuild";

export const PACKAGE_DIR = fileURLToPath(new URL(".", import.meta.url));

/** Styles are adopted by shadow roots from text, which a strict content security policy allows. */
const stylesAsText: Plugin = {
  name: "styles-as-text",
  setup(bundler): void {
    bundler.onLoad({ filter: /\.css$/ }, async ({ path }) => {
      const { code } = await transform(await readFile(path, "utf8"), { loader: "css", minify: true });
      return { contents: code, loader: "text" };
    });
  },
};

export const BUNDLING: BuildOptions = {
  absWorkingDir: PACKAGE_DIR,
  bundle: true,
  target: "es2022",
  plugins: [stylesAsText],
};

/** Writes what the API's origin serves: `shirase.js`, `shirase-sw.js`, and under `shirase/` what loads on demand. */
export async function buildBrowser(outDir: string): Promise<void> {
  const served: BuildOptions = { ...BUNDLING, minify: true, outdir: resolve(outDir) };
  await Promise.all([
    build({
      ...served,
      format: "iife",
      entryPoints: { shirase: "src/snippet.ts", "shirase-sw": "src/worker/index.ts" },
    }),
    // Each stands alone under a fixed name, so a page that holds the last release's script still finds it.
    build({
      ...served,
      format: "esm",
      charset: "utf8",
      legalComments: "external",
      entryPoints: ["subscribe", "preferences", "inbox"].map((part) => ({
        in: `src/parts/${part}.ts`,
        out: `shirase/${part}`,
      })),
    }),
  ]);
}
