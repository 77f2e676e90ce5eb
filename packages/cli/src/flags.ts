import { InvalidArgumentError } from "commander";

/**
 * An unset shell variable leaves a flag empty or, without quotes, gives it the next flag as its value.
 * Either could drop an audience, and so make a send to one person a send to everyone.
 */
export function text(value: string): string {
  if (value.trim() === "") throw new InvalidArgumentError("It is empty. Is a shell variable unset?");
  if (/^--[a-z][a-z-]*(=|$)/i.test(value)) {
    throw new InvalidArgumentError("That is a flag, so the value is missing. Is a shell variable unset?");
  }
  return value;
}

export function once(value: string, earlier?: string): string {
  if (earlier !== undefined) throw new InvalidArgumentError("The flag can be given only once.");
  return text(value);
}

export function repeatable(value: string, earlier: string[] = []): string[] {
  return [...earlier, text(value)];
}

export function wholeNumber(value: string): number {
  if (!/^[1-9]\d{0,8}$/.test(value.trim())) throw new InvalidArgumentError("Give a whole number above 0.");
  return Number(value);
}

const UNIT_MS: Record<string, number> = { s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };

/** In milliseconds. */
export function delay(value: string): number {
  const [, count, unit = ""] = /^([1-9]\d{0,5}) ?([a-z])$/.exec(value.trim().toLowerCase()) ?? [];
  if (!UNIT_MS[unit]) throw new InvalidArgumentError("Give a number and s, m, h or d, such as 30m.");
  return Number(count) * UNIT_MS[unit];
}

export function json(value: string, earlier?: unknown): unknown {
  if (earlier !== undefined) throw new InvalidArgumentError("The flag can be given only once.");
  try {
    return JSON.parse(value);
  } catch (error) {
    throw new InvalidArgumentError(`It is not JSON: ${(error as Error).message}.`);
  }
}
