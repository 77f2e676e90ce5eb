import { build, ROOT } from "../../../scripts/build/parts.ts";
import { devCommand } from "./dev-command.ts";

await devCommand({ root: ROOT, prepare: build }).name("npm start --").parseAsync();
