import { join } from "node:path";
import { build } from "esbuild";
import manifest from "../../package.json" with { type: "json" };

/** The workspaces are not published, so all is bundled but the root package's own dependencies. */
export async function bundleCli(root: string, outDir: string): Promise<void> {
  await build({
    absWorkingDir: root,
    entryPoints: [join(root, "packages/cli/src/shirase.ts")],
    outdir: outDir,
    bundle: true,
    splitting: true,
    format: "esm",
    platform: "node",
    target: "node20.19",
    external: Object.keys(manifest.dependencies),
    // Bundled CommonJS asks for Node's own modules with `require`.
    banner: {
      js: 'import { createRequire as makeRequire } from "node:module"; const require = makeRequire(import.meta.url);',
    },
    logLevel: "silent",
  });
}
