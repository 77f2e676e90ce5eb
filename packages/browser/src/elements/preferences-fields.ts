import { html, noChange, nothing } from "lit-html";
import { live } from "lit-html/directives/live.js";
import { environmentProblem } from "../environment.ts";
import { type Choice, parseChoices } from "./choices.ts";
import { languageChoices } from "./preferences-choices.ts";
import { type Draft, type Fields, PAUSES, type Settings, toFields, withDraft } from "./preferences-draft.ts";
import type { PreferencesWords } from "./preferences-words.ts";
import type { View } from "./view.ts";

/** `saved` is what the field would show had the person not touched it. */
export type Edit = (name: keyof Fields, value: string | boolean, saved: string | boolean) => void;

export function fields(
  host: HTMLElement,
  settings: Settings,
  draft: Draft,
  edit: Edit,
  { words, lang }: View<PreferencesWords>,
): unknown {
  const saved = toFields(settings);
  const shown = withDraft(settings, draft);
  const editValue = (name: "start" | "end" | "pause" | "locale") => (event: Event) =>
    edit(name, (event.target as HTMLInputElement).value, saved[name]);

  function checkbox(label: string, name: "quiet" | `${"category" | "topic"}:${string}`, unset = false): unknown {
    const onChange = (event: Event): void =>
      edit(name, (event.target as HTMLInputElement).checked, saved[name] ?? unset);
    return html`<label><input type="checkbox" .checked=${live(shown[name] ?? unset)}
      @change=${onChange}>${label}</label>`;
  }

  function group(legend: string, kind: "category" | "topic", attribute: string | null): unknown {
    const boxes = parseChoices(attribute).map(([name, label]) => checkbox(label, `${kind}:${name}`, kind !== "topic"));
    return boxes.length ? html`<fieldset><legend>${legend}</legend>${boxes}</fieldset>` : nothing;
  }

  // A half-typed time reads as empty, and writing that back would wipe the rest of it.
  const time = (label: string, name: "start" | "end"): unknown =>
    html`<label>${label}<input type="time" required .value=${draft[name] === "" ? noChange : live(shown[name])}
      ?disabled=${!shown.quiet} @input=${editValue(name)}></label>`;

  function select(label: string, name: "pause" | "locale", choices: Choice[]): unknown {
    const options = choices.map(
      ([value, text]) => html`<option value=${value} .selected=${live(shown[name] === value)}>${text}</option>`,
    );
    return html`<div class="row"><label for=${name}><b>${label}</b></label><select id=${name}
      @change=${editValue(name)}>${options}</select></div>`;
  }

  const pauses = (["notPaused", ...Object.keys(PAUSES)] as (keyof typeof PAUSES | "notPaused")[]).map(
    (pause): Choice => [pause, words[pause]],
  );
  if (saved.pause === "until") {
    const end = new Date(`${settings.preferences.pausedUntil}`);
    pauses.splice(1, 0, [
      "until",
      words.until.replace("{time}", end.toLocaleString(lang, { dateStyle: "medium", timeStyle: "short" })),
    ]);
  }
  const languages = languageChoices(host.getAttribute("languages"), settings.locale);

  return html`${group(words.categories, "category", host.getAttribute("categories"))}
    ${environmentProblem() ? nothing : group(words.topics, "topic", host.getAttribute("topics"))}
    <fieldset>
      <legend>${checkbox(words.quietHours, "quiet")}</legend>
      <div class="row">${time(words.from, "start")}${time(words.to, "end")}</div>
    </fieldset>
    ${select(words.pause, "pause", pauses)}
    ${languages.length ? select(words.language, "locale", [["", words.automatic], ...languages]) : nothing}`;
}
