import { nothing, render } from "lit-html";
import type { Page } from "../page.ts";
import base from "./base.css";
import { tagOf } from "./language.ts";
import { type Translations, type Wording, wordingOf } from "./wording.ts";

/** What an element's template is given. `lang` and `dir` go on its outermost tag. */
export type View<Words> = Omit<Wording<Words>, "rightToLeft"> & { dir: "rtl" | typeof nothing };

/** Shows `template` in the host's shadow root, and again when its attributes or language change. Returns the redraw. */
export function createView<Words>(
  host: HTMLElement,
  page: Page,
  signal: AbortSignal,
  styles: string,
  translations: Translations<Words>,
  template: (view: View<Words>) => unknown,
): () => void {
  const root = host.shadowRoot ?? host.attachShadow({ mode: "open" });
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(base + styles);
  root.adoptedStyleSheets = [sheet];

  const draw = (): void => {
    if (signal.aborted) return;
    const { rightToLeft, ...wording } = wordingOf(translations, tagOf(page, host), host.getAttribute("words"));
    render(template({ ...wording, dir: rightToLeft && !host.dir ? "rtl" : nothing }), root);
  };
  const observer = new MutationObserver(draw);
  observer.observe(host, { attributes: true });
  observer.observe(document.documentElement, { attributeFilter: ["lang"] });
  signal.addEventListener("abort", () => observer.disconnect());
  page.events.addEventListener("locale", draw, { signal });
  return draw;
}
