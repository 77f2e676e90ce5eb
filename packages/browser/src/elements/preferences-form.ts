import { html } from "lit-html";
import { environmentProblem } from "../environment.ts";
import type { Mount } from "../page.ts";
import styles from "./preferences.css";
import { type Draft, type Fields, type Settings, toChange, withDraft } from "./preferences-draft.ts";
import { type Edit, fields } from "./preferences-fields.ts";
import { readSettings, saveSettings } from "./preferences-store.ts";
import { type PreferencesWords, WORDS } from "./preferences-words.ts";
import { createView } from "./view.ts";

type Note = keyof PreferencesWords;

export const preferences: Mount = (host, page, signal) => {
  let settings: Settings | undefined;
  let draft: Draft = {};
  let note: Note | undefined;
  let busy = false;
  let loads = 0;

  /** There is neither a user nor a device to save to. */
  const isPointless = (): boolean => !page.session && !!environmentProblem();

  async function load(): Promise<void> {
    const mine = ++loads;
    const loaded = isPointless() ? undefined : await readSettings(page).catch(() => undefined);
    if (mine !== loads) return;
    if (!settings) note = loaded ? undefined : isPointless() ? "noPush" : "loadFailed";
    settings = loaded ?? settings;
    draw();
  }

  async function store(sent: Draft): Promise<Note | undefined> {
    const { session } = page;
    const fresh = await readSettings(page);
    if (session !== page.session) return;
    settings = fresh;
    const { quiet, start, end } = withDraft(fresh, sent);
    if (quiet && !(start && end)) return "halfTime";
    if (quiet && start === end) return "sameTimes";
    const change = toChange(fresh, sent);
    if (!Object.keys(change).length) return "unchanged";

    const outcome = await saveSettings(page, change);
    const stored = await readSettings(page).catch(() => undefined);
    if (session !== page.session) return;
    // Without a fresh reading the draft stays, since it is what was saved.
    if (!stored) return outcome;
    settings = stored;
    for (const name of Object.keys(sent) as (keyof Fields)[]) if (draft[name] === sent[name]) delete draft[name];
    return outcome;
  }

  async function save(event: Event): Promise<void> {
    event.preventDefault();
    if (busy) return;
    busy = true;
    note = undefined;
    draw();
    note = (await store({ ...draft }).catch(() => "saveFailed" as const)) ?? note;
    busy = false;
    draw();
  }

  const edit: Edit = (name, value, saved) => {
    draft = { ...draft, [name]: value };
    // While a save is under way, or once a time was changed, going back to `saved` is a change too.
    if (value === saved && !busy && !(name === "quiet" && ("start" in draft || "end" in draft))) delete draft[name];
    note = undefined;
    draw();
  };

  const draw = createView(host, page, signal, styles, WORDS, (view) => {
    const { words, lang, dir } = view;
    const retry = html`<button part="button" type="button" @click=${load}>${words.retry}</button>`;
    const button = settings
      ? html`<button part="button" class="primary" aria-disabled=${busy}>${words.save}</button>`
      : note === "loadFailed"
        ? retry
        : undefined;
    return html`<form part="form" novalidate lang=${lang} dir=${dir} aria-label=${words.title} @submit=${save}>
      ${settings && fields(host, settings, draft, edit, view)}
      <div class="row">${button}<p part="message" role="status">${note && words[note]}</p></div>
    </form>`;
  });

  const startOver = (): void => {
    settings = note = undefined;
    draft = {};
    draw();
    load();
  };
  page.events.addEventListener("user", startOver, { signal });
  for (const event of ["me", "locale"]) page.events.addEventListener(event, load, { signal });
  addEventListener("focus", load, { signal });
  signal.addEventListener("abort", page.shirase.on("change", load));
  page.confirm?.();
  startOver();
};
