import { vi } from "vitest";
import type { WebKit } from "../support/webkit.ts";

const PATIENCE = { timeout: 30_000, interval: 50 };

/** Notes a page's errors where they outlast a reload. WebDriver has no console, so every script begins with this. */
export const WATCH = `if (!window.watched) {
    window.watched = true;
    const note = (error) => sessionStorage.setItem("errors", (sessionStorage.getItem("errors") ?? "") + error + "\\n");
    addEventListener("error", (event) => note(event.message));
    addEventListener("unhandledrejection", (event) => note(event.reason));
    addEventListener("securitypolicyviolation", (event) => note(event.violatedDirective + " refused " + event.blockedURI));
    console.error = (...parts) => note(parts.join(" "));
  }`;

/** Looks into shadow roots too. A name is an `aria-label`, a label's text or the element's own. */
const FIND = `const [selector, name] = arguments;
  const within = (root) =>
    [...root.querySelectorAll("*")].flatMap((each) => [each, ...(each.shadowRoot ? within(each.shadowRoot) : [])]);
  const nameOf = (each) => (each.getAttribute("aria-label") ?? (each.labels?.[0] ?? each).textContent).trim();
  const shown = within(document).filter((each) => each.matches(selector) && each.checkVisibility());
  const found = shown.filter((each) => nameOf(each) === name);
  if (found.length !== 1) throw new Error(selector + ": not one " + name + " in " + JSON.stringify(shown.map(nameOf)));
  const [element] = found;`;

/** A script clicks and types, in the same step that finds the element, and only where a pointer could reach. */
const REACH = `${FIND}
  element.scrollIntoView({ block: "center" });
  const { x, y, width, height } = element.getBoundingClientRect();
  const top = element.getRootNode().elementFromPoint(x + width / 2, y + height / 2);
  if (!element.contains(top)) throw new Error(name + " is covered by " + top?.outerHTML);
  element.focus();`;

/** The words that the tests use to work WebKit's page. Each waits until exactly one such element shows. */
export function pageOf({ command }: WebKit) {
  const run = <Value>(script: string, ...args: unknown[]) =>
    command<Value>("/execute/sync", { script: WATCH + script, args });
  const retry = (script: string, ...args: string[]) => vi.waitFor(() => run(script, ...args), PATIENCE);
  const click = (selector: string, name: string) => retry(`${REACH} element.click();`, selector, name);

  return {
    run,
    click,
    goto: (url: string) => command("/url", { url }),
    see: (selector: string, name: string) => retry(FIND, selector, name),
    press: (name: string) => click("button:enabled:not([aria-disabled=true])", name),
    type: (label: string, text: string) =>
      retry(`${REACH} document.execCommand("insertText", false, arguments[2]);`, "input, textarea", label, text),
    errors: () => run<string | null>('return sessionStorage.getItem("errors")'),
  };
}
