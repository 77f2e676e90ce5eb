import { html, nothing } from "lit-html";
import type { Mount } from "../page.ts";
import styles from "./subscribe.css";
import { explainIn, WORDS } from "./subscribe-words.ts";
import { watchSubscribing } from "./subscribing.ts";
import { createView } from "./view.ts";

/** With any other problem a click would change nothing, so the explanation stands alone. */
const WORTH_RETRYING = ["NETWORK_ERROR", "RATE_LIMITED", "INTERNAL_ERROR"];

export const subscribe: Mount = (host, page, signal) => {
  const draw = createView(host, page, signal, styles, WORDS, ({ words, lang, dir }) => {
    const { status, busy, failure, run } = subscribing;
    if (!status) return nothing;
    const subscribed = status.state === "subscribed";
    const action = subscribed ? "unsubscribe" : "subscribe";
    const problem = status.problem ?? failure;
    const note = problem ? explainIn(words, problem.code) : subscribed ? words.subscribed : nothing;
    const button = html`<button part="button" class=${subscribed ? "" : "primary"} aria-disabled=${busy}
      @click=${() => run(page.shirase[action])}>${host.getAttribute(`${action}-label`) ?? words[action]}</button>`;
    return html`<div lang=${lang} dir=${dir}>
      ${!status.problem || WORTH_RETRYING.includes(status.problem.code) ? button : nothing}
      <p part="message" role="status">${note}</p>
    </div>`;
  });
  const subscribing = watchSubscribing(page, signal, draw);
  // It is about to say that notifications are on, and the server may have ended them.
  page.confirm?.();
};
