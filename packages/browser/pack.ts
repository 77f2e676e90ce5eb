import { execSync } from "node:child_process";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { build } from "esbuild";
import { BUNDLING, PACKAGE_DIR } from "./build.ts";
import { writeLicenses } from "./licenses.ts";

await rm(join(PACKAGE_DIR, "dist"), { recursive: true, force: true });
const { metafile } = await build({
  ...BUNDLING,
  format: "esm",
  splitting: true,
  metafile: true,
  outdir: "dist",
  external: ["react"],
  entryPoints: { index: "src/index.ts", react: "src/react.ts", worker: "src/worker/index.ts" },
});
await writeLicenses(join(PACKAGE_DIR, "dist/licenses.txt"), PACKAGE_DIR, Object.keys(metafile.inputs));
for (const project of [".", "src/worker"]) {
  execSync(`tsc --project ${project} --noEmit false --declaration --emitDeclarationOnly --outDir dist/types`, {
    cwd: PACKAGE_DIR,
    stdio: "inherit",
  });
}
