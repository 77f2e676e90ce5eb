import { devCommand } from "../packages/sandbox/src/dev-command.ts";
import { build, ROOT } from "./build/parts.ts";
import "./end-with-npm.ts";

await devCommand({ root: ROOT, prepare: build }).name("npm start --").parseAsync();
