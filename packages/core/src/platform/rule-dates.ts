import { LIMITS } from "@shirase/contract/limits";
import { rruleParts } from "@shirase/contract/rrule";
import { RRuleTemporal } from "rrule-temporal";

/*
 * A rule picks dates, and knows neither zones nor times of day. It is expanded a year at a time, since the library's
 * own search for the next date has no end where there is none.
 */

const years = new Map<string, string[]>();
const MAX_REMEMBERED = 2000;

const yearOf = (date: string): number => Number(date.slice(0, 4));

/** Without regard to COUNT and UNTIL. Throws if the parts do not go together. */
function datesIn(rrule: string, start: string, year: number): string[] {
  const key = `${rrule} ${start} ${year}`;
  let dates = years.get(key);
  if (!dates) {
    const endless = rrule.split(";").filter((part) => !/^(COUNT|UNTIL)=/.test(part));
    const rruleString = `DTSTART:${start.replaceAll("-", "")}T000000Z\nRRULE:${endless.join(";")}`;
    dates = new RRuleTemporal({ rruleString, strict: true, cache: false })
      .between(new Date(`${year}-01-01`), new Date(`${year}-12-31`), true)
      .map((date) => date.toPlainDate().toString());
    if (years.size >= MAX_REMEMBERED) years.clear();
    years.set(key, dates);
  }
  return dates;
}

/** The date at which COUNT or UNTIL ends the rule. Null if its COUNT is not reached within `ruleYears`. */
export function endOf(rrule: string, start: string): string | null | undefined {
  const { COUNT, UNTIL } = rruleParts(rrule);
  if (!COUNT) return UNTIL?.replace(/^(\d{4})(\d\d)(\d\d).*/, "$1-$2-$3");
  let left = Number(COUNT);
  for (let year = yearOf(start); year <= yearOf(start) + LIMITS.ruleYears; year++) {
    const dates = datesIn(rrule, start, year);
    if (dates.length >= left) return dates[left - 1];
    left -= dates.length;
  }
  return null;
}

/** The rule's first date from `from` to `to`, if it has one within `ruleYears`. */
export function firstRuleDate(rrule: string, start: string, from: string, to: string): string | undefined {
  const end = endOf(rrule, start) ?? to;
  const last = end < to ? end : to;
  for (let year = yearOf(from); year <= Math.min(yearOf(last), yearOf(from) + LIMITS.ruleYears); year++) {
    const date = datesIn(rrule, start, year).find((each) => each >= from);
    if (date) return date <= last ? date : undefined;
  }
  return undefined;
}
