import { mkdir, readFile, writeFile } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { type BuildOptions, build, type Metafile, type Plugin, transform } from "esbuild";
import { minify } from "terser";
import { writeLicenses } from "./licenses.ts";

export const PACKAGE_DIR = fileURLToPath(new URL(".", import.meta.url));

const LICENSES = "shirase/licenses.txt";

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

/** Terser's pass after esbuild's saves another 2 to 4% gzipped. */
async function writeMinified(options: BuildOptions): Promise<Metafile> {
  const { outputFiles, metafile } = await build({
    ...BUNDLING,
    ...options,
    minify: true,
    legalComments: "none",
    write: false,
    metafile: true,
  });
  for (const { path, text } of outputFiles) {
    const { code = text } = await minify(text, {
      module: options.format === "esm",
      ecma: 2020,
      compress: { passes: 3, hoist_funs: true },
    });
    await mkdir(dirname(path), { recursive: true });
    await writeFile(path, `${code}\n//! Licences: /${LICENSES}`);
  }
  return metafile;
}

/** Writes what the API's origin serves: `shirase.js`, `shirase-sw.js`, and under `shirase/` what loads on demand. */
export async function buildBrowser(outDir: string): Promise<void> {
  const scripts = await writeMinified({
    format: "iife",
    outdir: resolve(outDir),
    entryPoints: { shirase: "src/snippet.ts", "shirase-sw": "src/worker/index.ts" },
  });
  // Each stands alone under a fixed name, so a page that holds the last release's script still finds it.
  const outdir = resolve(outDir, "shirase");
  const parts = await writeMinified({ format: "esm", outdir, entryPoints: ["src/parts/*.ts"] });
  await writeLicenses(resolve(outDir, LICENSES), PACKAGE_DIR, Object.keys({ ...scripts.inputs, ...parts.inputs }));
}

/** Writes the code that an import of the package leads to. */
export async function bundlePackage(): Promise<void> {
  const { metafile } = await build({
    ...BUNDLING,
    format: "esm",
    splitting: true,
    metafile: true,
    outdir: "dist",
    external: ["react"],
    entryPoints: { index: "src/index.ts", react: "src/react.ts", worker: "src/worker/index.ts" },
  });
  await writeLicenses(resolve(PACKAGE_DIR, "dist/licenses.txt"), PACKAGE_DIR, Object.keys(metafile.inputs));
}
