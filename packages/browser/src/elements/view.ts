import { render } from "lit-html";
import type { Page } from "../page.ts";
import base from "./base.css";
import { type Language, languageOf } from "./language.ts";

/** Shows `template` in the host's shadow root, and again when its attributes or language change. Returns the redraw. */
export function createView(
  host: HTMLElement,
  page: Page,
  signal: AbortSignal,
  styles: string,
  template: (language: Language) => unknown,
): () => void {
  const root = host.shadowRoot ?? host.attachShadow({ mode: "open" });
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(base + styles);
  root.adoptedStyleSheets = [sheet];

  const draw = (): void => {
    if (!signal.aborted) render(template(languageOf(page, host)), root);
  };
  const observer = new MutationObserver(draw);
  observer.observe(host, { attributes: true });
  observer.observe(document.documentElement, { attributeFilter: ["lang"] });
  signal.addEventListener("abort", () => observer.disconnect());
  page.events.addEventListener("locale", draw, { signal });
  return draw;
}
