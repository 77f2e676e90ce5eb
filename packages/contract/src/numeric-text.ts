/** A postcode such as 01234, or an id with more digits than a number holds, would be changed by becoming one. */
const PLAIN_NUMBER = /^-?(?=[\d.]{1,15}$)(0|[1-9]\d*)(\.\d+)?$/;

/** OneSignal keeps every tag's value as text. An imported value and a filter on it have to be read alike. */
export function numberIfNumeric(text: string): string | number {
  return PLAIN_NUMBER.test(text) ? Number(text) : text;
}
