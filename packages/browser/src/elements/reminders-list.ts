import { html, type TemplateResult } from "lit-html";
import type { ShiraseError } from "../error.ts";
import type { Mount } from "../page.ts";
import type { Reminder } from "../types.ts";
import formStyles from "./preferences.css";
import styles from "./reminders.css";
import { type Draft, pathOf, saveDraft, toDraft } from "./reminders-draft.ts";
import { fields } from "./reminders-fields.ts";
import { type RemindersWords, WORDS } from "./reminders-words.ts";
import { createView, type View } from "./view.ts";

type Note = keyof RemindersWords;

/** By the field that the API refused. */
const FAULTS: Record<string, Note> = { days: "noDays", until: "noDate", label: "tooMany" };

function describeNext({ enabled, nextAt }: Reminder, { words, lang }: View<RemindersWords>): string {
  if (!nextAt) return enabled ? words.ended : words.paused;
  return words.next.replace("{time}", new Date(nextAt).toLocaleString(lang, { dateStyle: "full", timeStyle: "short" }));
}

export const reminders: Mount = (host, page, signal) => {
  let list: Reminder[] | undefined;
  let draft: Draft | undefined;
  /** The label of the one whose deletion waits for a second press. */
  let doomed: string | undefined;
  let note: Note | undefined;
  let busy = false;
  let loads = 0;

  const focus = (selector: string): void => host.shadowRoot?.querySelector<HTMLElement>(selector)?.focus();

  async function load(): Promise<void> {
    const mine = ++loads;
    const loaded = page.session && (await page.shirase.me.reminders.list().catch(() => undefined));
    if (mine !== loads) return;
    if (!list) note = loaded ? undefined : page.session ? "loadFailed" : "logIn";
    list = loaded ?? list;
    draw();
  }

  async function change(work: () => Promise<unknown>, done: Note): Promise<void> {
    if (busy) return;
    const { session } = page;
    busy = true;
    note = undefined;
    draw();
    const outcome = await work().then(
      () => done,
      ({ issues }: ShiraseError) => FAULTS[issues?.[0]?.path ?? ""] ?? "saveFailed",
    );
    await load();
    busy = false;
    if (session !== page.session) return draw();
    const closes = outcome === done && (draft ?? doomed);
    if (closes) draft = doomed = undefined;
    note = outcome;
    draw();
    if (closes) focus("#add");
  }

  function open(next?: Draft): void {
    draft = next;
    note = doomed = undefined;
    draw();
    focus(next ? "input" : "#add");
  }

  function row(reminder: Reminder, view: View<RemindersWords>): TemplateResult {
    const { label, enabled, payload } = reminder;
    const button = (word: Note, click: () => void): TemplateResult =>
      html`<button type="button" part="button" aria-label="${view.words[word]}: ${payload.title}" aria-disabled=${busy}
        @click=${click}>${view.words[word]}</button>`;
    const remove = (): void => {
      if (doomed === label) return void change(() => page.request("DELETE", pathOf(label)), "deleted");
      doomed = label;
      draw();
    };
    const toggle = (): void => void change(() => page.request("PATCH", pathOf(label), { enabled: !enabled }), "saved");
    // Liquid is the site's to write, and the API takes none from a user.
    const edit = "vars" in payload ? "" : button("edit", () => open(toDraft(reminder)));
    return html`<li part="reminder" class="row">
      <p><strong dir="auto">${payload.title}</strong><small>${describeNext(reminder, view)}</small></p>
      <span>${edit} ${button(enabled ? "pause" : "resume", toggle)}
        ${button(doomed === label ? "confirmDelete" : "delete", remove)}</span>
    </li>`;
  }

  function form(shown: Draft, view: View<RemindersWords>): TemplateResult {
    const edit = (changed: Partial<Draft>): void => {
      draft = { ...shown, ...changed };
      note = undefined;
      draw();
    };
    const save = (event: Event): void => {
      event.preventDefault();
      change(() => saveDraft(host, page, shown, view.words), "saved");
    };
    return html`<form part="form" @submit=${save}>
      ${fields(shown, edit, view)}
      <div class="row">
        <button part="button" class="primary" aria-disabled=${busy}>${view.words.save}</button>
        <button part="button" type="button" @click=${() => open()}>${view.words.cancel}</button>
      </div>
    </form>`;
  }

  function overview(all: Reminder[], view: View<RemindersWords>): TemplateResult {
    const category = host.getAttribute("category");
    const shown = all.filter((reminder) => !category || reminder.category === category);
    const rows = shown.map((reminder) => row(reminder, view));
    return html`${rows.length ? html`<ul part="list">${rows}</ul>` : html`<p>${view.words.empty}</p>`}
      <button id="add" part="button" class="primary" @click=${() => open(toDraft())}>${view.words.add}</button>`;
  }

  const draw = createView(host, page, signal, formStyles + styles, WORDS, (view) => {
    const { words, lang, dir } = view;
    const retry = html`<button part="button" @click=${load}>${words.retry}</button>`;
    return html`<section lang=${lang} dir=${dir} aria-label=${words.title}>
      ${draft ? form(draft, view) : list ? overview(list, view) : note === "loadFailed" ? retry : ""}
      <p part="message" role="status">${note && words[note]}</p>
    </section>`;
  });

  const startOver = (): void => {
    list = draft = doomed = note = undefined;
    draw();
    load();
  };
  page.events.addEventListener("user", startOver, { signal });
  page.events.addEventListener("me", load, { signal });
  addEventListener("focus", load, { signal });
  startOver();
};
