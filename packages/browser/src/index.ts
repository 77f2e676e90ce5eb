import { startOnce } from "./start-once.ts";
import type { Options, Shirase } from "./types.ts";

export { type ProblemCode, ShiraseError } from "./error.ts";
export type * from "./types.ts";

/** Starts Shirase on this page and defines its elements. A page has one client: later calls return the first. */
export function init(options: Options): Shirase {
  return startOnce(options).shirase;
}
