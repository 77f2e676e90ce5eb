#!/usr/bin/env node
import { join } from "node:path";
import { run } from "./program.ts";

// This runs as dist/cli/shirase.js.
await run({ root: join(import.meta.dirname, "../..") });
