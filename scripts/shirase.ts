import { run } from "../packages/cli/src/program.ts";
import { build, ROOT } from "./build/parts.ts";
import "./end-with-npm.ts";

// npm runs a script in the package's folder, but a file argument is relative to where it was typed.
process.chdir(process.env.INIT_CWD ?? ".");

await run({ root: ROOT, prepare: build });
