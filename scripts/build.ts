import { buildIfChanged } from "./build/incremental.ts";
import { NOTICES } from "./build/notices.ts";
import { build, ROOT } from "./build/parts.ts";

try {
  await build();
  await buildIfChanged(ROOT, NOTICES);
} catch (error) {
  console.error((error as Error).message);
  process.exitCode = 1;
}
