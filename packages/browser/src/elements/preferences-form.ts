import { html, nothing } from "lit-html";
import { live } from "lit-html/directives/live.js";
import type { Mount } from "../page.ts";
import styles from "./preferences.css";
import { type Draft, PAUSES, parseChoices, toDraft, toPreferences } from "./preferences-draft.ts";
import { WORDS } from "./preferences-words.ts";
import { createView, type Language } from "./view.ts";

export const preferences: Mount = (host, page, signal) => {
  const { shirase } = page;
  let draft: Draft | undefined;
  let note: "saved" | "sameTimes" | "saveFailed" | "loadFailed" | undefined;
  let edited = false;
  let busy = false;

  const choices = (name: "categories" | "topics"): [string, string][] => parseChoices(host.getAttribute(name));

  async function load(): Promise<void> {
    const { session } = page;
    const loaded = await Promise.all([shirase.status(), session && shirase.me.get()]).then(
      ([device, user]) => toDraft((user ?? device).preferences, device.topics),
      () => undefined,
    );
    if (session !== page.session || edited) return;
    if (loaded || !draft) note = loaded ? (note === "saved" ? note : undefined) : "loadFailed";
    draft = loaded ?? draft;
    draw();
  }

  async function store(form: Draft): Promise<void> {
    const change = toPreferences(form);
    await (page.session ? shirase.me.update({ preferences: change }) : shirase.setPreferences(change));
    if (choices("topics").length) await shirase.setTopics([...form.topics]);
    Object.assign(form, toDraft(change, [...form.topics]));
    edited = false;
  }

  async function save(event: Event, form: Draft): Promise<void> {
    event.preventDefault();
    if (busy) return;
    busy = true;
    note = undefined;
    draw();
    note =
      form.quiet && form.start === form.end
        ? "sameTimes"
        : await store(form).then(
            () => "saved" as const,
            () => "saveFailed" as const,
          );
    busy = false;
    draw();
  }

  const edit =
    (apply: (field: HTMLInputElement) => unknown) =>
    (event: Event): void => {
      apply(event.target as HTMLInputElement);
      edited = true;
      note = undefined;
      draw();
    };

  function checkbox(label: string, checked: boolean, apply: (checked: boolean) => unknown): unknown {
    const onChange = edit((field) => apply(field.checked));
    return html`<label><input type="checkbox" .checked=${live(checked)} @change=${onChange}>${label}</label>`;
  }

  function group(legend: string, boxes: unknown[]): unknown {
    return boxes.length ? html`<fieldset><legend>${legend}</legend>${boxes}</fieldset>` : nothing;
  }

  function fields(form: Draft, language: Language): unknown {
    const words = WORDS[language];
    const { categories, topics, pausedUntil } = form;
    const time = (label: string, name: "start" | "end"): unknown =>
      html`<label>${label}<input type="time" required .value=${form[name]} ?disabled=${!form.quiet}
        @change=${edit(({ value }) => Object.assign(form, { [name]: value }))}></label>`;
    const option = (value: Draft["pause"], label: string): unknown =>
      html`<option value=${value} .selected=${live(form.pause === value)}>${label}</option>`;
    const until =
      pausedUntil && new Date(pausedUntil).toLocaleString(language, { dateStyle: "medium", timeStyle: "short" });

    const categoryBoxes = choices("categories").map(([name, label]) =>
      checkbox(label, categories.get(name) ?? true, (on) => categories.set(name, on)),
    );
    const topicBoxes = choices("topics").map(([name, label]) =>
      checkbox(label, topics.has(name), (on) => (on ? topics.add(name) : topics.delete(name))),
    );
    return html`${group(words.categories, categoryBoxes)}${group(words.topics, topicBoxes)}
      <fieldset>
        <legend>${checkbox(words.quietHours, form.quiet, (quiet) => Object.assign(form, { quiet }))}</legend>
        <div class="row">${time(words.from, "start")}${time(words.to, "end")}</div>
      </fieldset>
      <div class="row">
        <label for="pause"><b>${words.pause}</b></label>
        <select id="pause" @change=${edit(({ value }) => Object.assign(form, { pause: value }))}>
          ${option("notPaused", words.notPaused)}${until ? option("until", words.until(until)) : nothing}
          ${(Object.keys(PAUSES) as (keyof typeof PAUSES)[]).map((pause) => option(pause, words[pause]))}
        </select>
      </div>`;
  }

  const draw = createView(host, page, signal, styles, (language) => {
    const words = WORDS[language];
    const form = draft;
    const button = form
      ? html`<button part="button" class="primary" aria-disabled=${busy}>${words.save}</button>`
      : note && html`<button part="button" type="button" @click=${load}>${words.retry}</button>`;
    return html`<form part="form" lang=${language} aria-label=${words.title}
      @submit=${(event: Event) => form && save(event, form)}>
      ${form && fields(form, language)}
      <div class="row">${button}<p part="message" role="status">${note && words[note]}</p></div>
    </form>`;
  });

  const startOver = (): void => {
    draft = note = undefined;
    edited = false;
    draw();
    load();
  };
  page.events.addEventListener("user", startOver, { signal });
  signal.addEventListener("abort", shirase.on("change", load));
  startOver();
};
