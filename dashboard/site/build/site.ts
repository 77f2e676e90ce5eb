import { copyFileSync, cpSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { writeLicenses } from "../../../packages/browser/licenses.ts";
import { buildManual } from "./manual.ts";

/** Scalar's Fastify package holds the same bundle as `@scalar/api-reference`, without its hundreds of dependencies. */
const SCALAR = "@scalar/fastify-api-reference";
const SHIPPED = [SCALAR, "hono", "minisearch", "@fontsource-variable/inter"];

/** The files that the Function's pages read or link to. */
async function buildSite(root: string, outDir: string): Promise<void> {
  const source = join(root, "dashboard/site");
  await build({
    entryPoints: ["site.css", "reference.css", "reference.js"].map((file) => join(source, "page", file)),
    outdir: outDir,
    bundle: true,
    minify: true,
    loader: { ".woff2": "file" },
    logLevel: "silent",
  });
  buildManual(join(root, "docs"), join(outDir, "manual"));
  cpSync(join(source, "pictures"), join(outDir, "pictures"), { recursive: true });
  copyFileSync(join(root, "node_modules", SCALAR, "dist/js/standalone.js"), join(outDir, "scalar.js"));
  const libraries = SHIPPED.map((name) => `node_modules/${name}`);
  await writeLicenses(join(outDir, "licenses.txt"), root, libraries);
}

await buildSite(...(process.argv.slice(2) as [root: string, outDir: string]));
