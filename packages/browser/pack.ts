import { execSync } from "node:child_process";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { bundlePackage, PACKAGE_DIR } from "./build.ts";

await rm(join(PACKAGE_DIR, "dist"), { recursive: true, force: true });
await bundlePackage();
for (const project of [".", "src/worker"]) {
  execSync(`tsc --project ${project} --noEmit false --declaration --emitDeclarationOnly --outDir dist/types`, {
    cwd: PACKAGE_DIR,
    stdio: "inherit",
  });
}
