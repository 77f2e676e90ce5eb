import { html, nothing } from "lit-html";
import type { Mount } from "../page.ts";
import { sleep } from "../sleep.ts";
import styles from "./subscribe.css";
import { explainIn, WORDS } from "./subscribe-words.ts";
import { watchSubscribing } from "./subscribing.ts";
import { createView } from "./view.ts";

const DECLINED_AT = "shirase:not-now";
const DAY = 86_400_000;

export const prompt: Mount = async (host, page, signal) => {
  const setting = (name: string, fallback: number): number => {
    const value = Number.parseFloat(host.getAttribute(name) ?? "");
    return value >= 0 ? value : fallback;
  };
  if (Date.now() - Number(localStorage.getItem(DECLINED_AT)) < setting("snooze", 7) * DAY) return;
  await sleep(setting("delay", 3) * 1000);
  const device = await page.device();
  // Someone who turned notifications off has answered already.
  if (signal.aborted || (device?.wanted === false && !device.failed)) return;

  let over = false;
  let tried = false;
  const accept = (): void => {
    tried = true;
    subscribing.run(page.shirase.subscribe);
  };
  const decline = (): void => {
    localStorage.setItem(DECLINED_AT, `${Date.now()}`);
    // An attempt that is still waiting for the push service could succeed later.
    if (subscribing.busy) page.shirase.unsubscribe().catch(console.warn);
    over = true;
    draw();
  };
  const draw = createView(host, page, signal, styles, WORDS, ({ words, lang, dir }) => {
    const { status, busy, failure } = subscribing;
    over ||= status?.state === "subscribed";
    const worthAsking = status?.state === "unsubscribed" || status?.problem?.code === "NEEDS_HOME_SCREEN";
    if (over || !(worthAsking || tried)) return nothing;
    const problem = tried && (status?.problem ?? failure);
    const blocked = problem && problem.code === "BLOCKED";
    // It takes no focus and blocks nothing: the visitor came for the page.
    return html`<div part="prompt" class="card" role="dialog" aria-labelledby="text" lang=${lang} dir=${dir}
      @keydown=${({ key }: KeyboardEvent) => key === "Escape" && decline()}>
      <p id="text" ?hidden=${blocked}>${host.getAttribute("message") ?? words.invitation}</p>
      <p part="message" role="status">${problem ? explainIn(words, problem.code) : nothing}</p>
      <div class="choices">
        <button part="dismiss" ?hidden=${blocked} @click=${decline}>${words.notNow}</button>
        <button part="button" class="primary" aria-disabled=${busy} @click=${blocked ? decline : accept}>
          ${blocked ? words.close : (host.getAttribute("subscribe-label") ?? words.subscribe)}
        </button>
      </div>
    </div>`;
  });
  const subscribing = watchSubscribing(page, signal, draw);
};
