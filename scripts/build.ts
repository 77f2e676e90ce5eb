import { build } from "./build/parts.ts";

await build().catch((error: Error) => {
  console.error(error.message);
  process.exitCode = 1;
});
