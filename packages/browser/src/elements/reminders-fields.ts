import type { Repeat } from "@shirase/contract/repeats";
import { html, type TemplateResult } from "lit-html";
import type { Weekday } from "../types.ts";
import { type Draft, WEEK } from "./reminders-draft.ts";
import type { RemindersWords } from "./reminders-words.ts";
import type { View } from "./view.ts";

const REPEATS: Repeat[] = ["weekly", "days", "weeks", "monthly", "lastDay"];
const MOST_TIMES = 24;

type Edit = (change: Partial<Draft>) => void;

const valueIn = ({ target }: Event): string => (target as HTMLInputElement).value;

function dayName(day: Weekday, lang: string): string {
  // 2024 began on a Monday.
  return new Date(2024, 0, 1 + WEEK.indexOf(day)).toLocaleDateString(lang, { weekday: "short" });
}

function timeFields({ times }: Draft, edit: Edit, words: RemindersWords): TemplateResult {
  const without = (index: number): string[] => times.filter((_, place) => place !== index);
  return html`<fieldset class="row"><legend>${words.time}</legend>
    ${times.map(
      (time, index) => html`<span>
        <input type="time" required aria-label="${words.time} ${index + 1}" .value=${time}
          @input=${(event: Event) => edit({ times: times.map((each, place) => (place === index ? valueIn(event) : each)) })}>
        ${
          times.length > 1
            ? html`<button type="button" part="button" aria-label="${words.removeTime} ${time}"
              @click=${() => edit({ times: without(index) })}>×</button>`
            : ""
        }</span>`,
    )}
    <button type="button" part="button" ?hidden=${times.length >= MOST_TIMES}
      @click=${() => edit({ times: [...times, ""] })}>${words.addTime}</button>
  </fieldset>`;
}

function dayFields({ days }: Draft, edit: Edit, { words, lang }: View<RemindersWords>): TemplateResult {
  const toggled = (day: Weekday): Weekday[] => WEEK.filter((each) => days.includes(each) !== (each === day));
  return html`<fieldset class="row"><legend>${words.weekdays}</legend>
    ${WEEK.map(
      (day) => html`<label><input type="checkbox" .checked=${days.includes(day)}
        @change=${() => edit({ days: toggled(day) })}>${dayName(day, lang)}</label>`,
    )}
  </fieldset>`;
}

export function fields(draft: Draft, edit: Edit, view: View<RemindersWords>): TemplateResult {
  const { words } = view;
  const { repeat, start } = draft;
  const set = (name: keyof Draft) => (event: Event) => edit({ [name]: valueIn(event) });
  // Swedish writes dates as ISO does.
  const choose = (event: Event): void =>
    edit({ repeat: valueIn(event) as Repeat, start: start || new Date().toLocaleDateString("sv") });
  const repeats: Repeat[] = draft.rrule && repeat === "other" ? [...REPEATS, "other"] : REPEATS;
  const every = html`<label>${repeat === "days" ? words.everyDays : words.everyWeeks}
    <input type="number" required min="1" max="365" .value=${draft.every} @input=${set("every")}></label>`;
  const first = html`<label>${words.start}
    <input type="date" ?required=${repeat !== "weekly"} .value=${start} @input=${set("start")}></label>`;
  return html`<label>${words.name}
      <input type="text" required pattern=".*\\S.*" maxlength="200" dir="auto" .value=${draft.title} @input=${set("title")}>
    </label>
    ${timeFields(draft, edit, words)}
    <div class="row">
      <label>${words.repeat} <select @change=${choose}>
        ${repeats.map((each) => html`<option value=${each} .selected=${each === repeat}>${words[each]}</option>`)}
      </select></label>
      ${repeat === "days" || repeat === "weeks" ? every : ""}
    </div>
    ${repeat === "weekly" || repeat === "weeks" ? dayFields(draft, edit, view) : ""}
    <div class="row">
      ${repeat !== "weekly" || start || draft.before?.start ? first : ""}
      <label>${words.until} <input type="date" .value=${draft.until} @input=${set("until")}></label>
    </div>`;
}
