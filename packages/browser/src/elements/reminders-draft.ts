import { type RepeatChoice, toCalendar, toChoice } from "@shirase/contract/repeats";
import type { Page } from "../page.ts";
import type { Reminder, ReminderInput, Weekday } from "../types.ts";
import type { RemindersWords } from "./reminders-words.ts";

export const WEEK: Weekday[] = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"];

export interface Draft extends RepeatChoice {
  /** A new reminder's is made as its form opens, so that saving again after a lost response makes no second one. */
  label: string;
  title: string;
  times: string[];
  until: string;
  /** The reminder as the form first showed it. */
  before?: Reminder;
}

export function pathOf(label: string): string {
  return `/reminders/${encodeURIComponent(label)}`;
}

export function toDraft(before?: Reminder): Draft {
  return {
    ...toChoice(before ?? { days: WEEK }),
    label: before?.label ?? `own-${crypto.getRandomValues(new Uint32Array(2)).join("-")}`,
    title: before?.payload.title ?? "",
    times: before?.times ?? [before?.time ?? "09:00"],
    until: before?.until ?? "",
    before,
  };
}

/** Fields that belong together, and so are changed together. */
function partsOf(draft: Draft): Partial<ReminderInput>[] {
  const { times, until } = draft;
  const clock = times.length > 1 ? { time: undefined, times } : { time: times[0], times: undefined };
  return [clock, toCalendar(draft), { until: until || undefined }];
}

function newReminder(host: HTMLElement, { title }: Draft, words: RemindersWords): ReminderInput {
  const seconds = Number(host.getAttribute("snooze"));
  return {
    category: host.getAttribute("category") || undefined,
    inbox: host.hasAttribute("inbox") || undefined,
    payload: {
      title,
      body: host.getAttribute("message") || words.body,
      url: host.getAttribute("url") || undefined,
      actions: seconds ? [{ action: "snooze", title: words.snooze, seconds }] : undefined,
    },
  };
}

/** With neither a zone nor a device, the person's times would be read in the app's zone. */
async function ensureZone({ shirase: { me }, device }: Page): Promise<void> {
  if ((await device())?.wanted || (await me.get()).timezone) return;
  await me.update({ timezone: Intl.DateTimeFormat().resolvedOptions().timeZone });
}

/** A save replaces the whole reminder, so the person's changes are laid over what the server holds now. */
export async function saveDraft(host: HTMLElement, page: Page, draft: Draft, words: RemindersWords): Promise<unknown> {
  const { before, title } = draft;
  const { session } = page;
  const path = pathOf(draft.label);
  let reminder: ReminderInput;
  if (before) {
    const { label, nextAt, nextDate, skippedDates, warnings, ...now } = await page.request<Reminder>("GET", path);
    const shown = partsOf(toDraft(before)).map((part) => JSON.stringify(part));
    reminder = Object.assign(now, ...partsOf(draft).filter((part, index) => JSON.stringify(part) !== shown[index]));
    if (title !== before.payload.title) reminder.payload = { ...now.payload, title, locales: undefined };
  } else {
    await ensureZone(page);
    reminder = Object.assign(newReminder(host, draft, words), ...partsOf(draft));
  }
  // Otherwise it would be saved to whoever has logged in meanwhile.
  return session === page.session && page.request("PUT", path, reminder);
}
