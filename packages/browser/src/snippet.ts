import { startClient } from "./client.ts";
import type { Shirase } from "./types.ts";

const { src, dataset } = document.currentScript as HTMLScriptElement;
const url = dataset.url ?? new URL(".", src).href;
const page = window as { shirase?: Shirase };

// An element with the id "shirase" shows up under the same name, so only an own property means a second copy.
if (!Object.hasOwn(page, "shirase")) {
  page.shirase = startClient(
    { ...dataset, url, key: dataset.key?.trim() ?? "", prompt: (dataset.prompt ?? "false") !== "false" },
    // A script from another origin has no base URL to import against.
    (part) => import(new URL(`shirase/${part}.js`, src).href),
  ).shirase;
  dispatchEvent(new Event("shirase:ready"));
}
