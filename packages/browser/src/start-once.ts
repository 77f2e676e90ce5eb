import { startClient } from "./client.ts";
import { ShiraseError } from "./error.ts";
import type { Page, Parts } from "./page.ts";
import type { Options } from "./types.ts";

const PARTS: { [Name in keyof Parts]: () => Promise<Parts[Name]> } = {
  subscribe: () => import("./parts/subscribe.ts"),
  audience: () => import("./parts/audience.ts"),
  preferences: () => import("./parts/preferences.ts"),
  reminders: () => import("./parts/reminders.ts"),
  inbox: () => import("./parts/inbox.ts"),
};

let page: Page | undefined;

export function startOnce(options: Options): Page {
  if (typeof document === "undefined") {
    throw new ShiraseError("UNSUPPORTED", "init() needs a browser. Call it from an effect or an event handler.");
  }
  page ??= startClient(options, (name) => PARTS[name]());
  return page;
}
