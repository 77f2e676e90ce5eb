const MONTHS = "january february march april may june july august september october november december".split(" ");

const WEEKDAY = /^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? /i;
const DATE_AND_TIME =
  /^(\w+)[-/., ]+(\w+)[-/., ]+(\d+)(?:(?:T|,? )(\d\d?)(:\d\d(?::\d\d(?:\.\d+)?)?) ?([AP]M)? ?(?:Z|UTC|GMT)?(?:([+-]\d\d):?(\d\d)?)?)?$/i;

const twoDigits = (number: number | string): string => String(number).padStart(2, "0");

function monthNamed(word: string): number {
  return word.length < 3 ? 0 : MONTHS.findIndex((month) => month.startsWith(word.toLowerCase())) + 1;
}

/** Each day of the calendar that the three parts can mean, as 2024-03-05. */
function readingsOf(first: string, second: string, third: string): string[] {
  const yearLast = [
    [third, second, first],
    [third, first, second],
  ];
  const days = (first.length === 4 && /^\d/.test(first) ? [[first, second, third]] : yearLast).map(
    ([year, month = "", day = ""]) => `${year}-${twoDigits(monthNamed(month) || month)}-${twoDigits(day)}`,
  );
  // Date.parse would take 31 February for a day in March.
  const exists = (day: string): boolean => new Date(day).toJSON()?.slice(0, 10) === day;
  return [...new Set(days)].filter(exists);
}

/** Unix time, or a date that has only one reading, in UTC unless it says otherwise. NaN for 01/02/2024. */
export function millisecondsOf(text: string): number {
  if (/^\d{9,10}(\.\d+)?$/.test(text)) return Number(text) * 1000;
  if (/^\d{12,13}$/.test(text)) return Number(text);
  const parts = DATE_AND_TIME.exec(text.replace(/\s+/g, " ").replace(WEEKDAY, "")) ?? [];
  const [, first = "", second = "", third = "", hours = "0", minutes = ":00", half, offset, offsetMinutes] = parts;
  const [day, otherDay] = readingsOf(first, second, third);
  if (!day || otherDay) return Number.NaN;
  const hour = half ? (Number(hours) % 12) + (/^p/i.test(half) ? 12 : 0) : hours;
  return Date.parse(`${day}T${twoDigits(hour)}${minutes}${offset ? `${offset}:${offsetMinutes ?? "00"}` : "Z"}`);
}
