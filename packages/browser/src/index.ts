import { startClient } from "./client.ts";
import { ShiraseError } from "./error.ts";
import type { Parts } from "./page.ts";
import type { Options, Shirase } from "./types.ts";

export type { ProblemCode } from "./error.ts";
export type * from "./types.ts";
export { ShiraseError };

const PARTS: { [Name in keyof Parts]: () => Promise<Parts[Name]> } = {
  subscribe: () => import("./parts/subscribe.ts"),
  audience: () => import("./parts/audience.ts"),
  preferences: () => import("./parts/preferences.ts"),
  inbox: () => import("./parts/inbox.ts"),
};

let client: Shirase | undefined;

/** Starts Shirase on this page and defines its elements. A page has one client: later calls return the first. */
export function init(options: Options): Shirase {
  if (typeof document === "undefined") {
    throw new ShiraseError("UNSUPPORTED", "init() needs a browser. Call it from an effect or an event handler.");
  }
  client ??= startClient(options, (name) => PARTS[name]());
  return client;
}
