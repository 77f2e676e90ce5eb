import { devCommand } from "../packages/sandbox/src/dev-command.ts";
import { build, ROOT } from "./build/parts.ts";
import "./end-with-npm.ts";
import { originAt, PORTS } from "./example/ports.ts";

await devCommand({ root: ROOT, prepare: build, feedOrigin: originAt(PORTS.blog) })
  .name("npm start --")
  .parseAsync();
