import { InvalidArgumentError } from "commander";

/** The operator's page asks every database in one request, and Cloudflare allows a request 1,000 queries. */
export const MAX_DATABASES = 500;

/** Databases are numbered from 1, and the Workers count them by these names. */
export function databaseBinding(number: number): string {
  return number === 1 ? "DB" : `DB_${number}`;
}

export function databaseNumbers(count: number): number[] {
  return Array.from({ length: count }, (_, index) => index + 1);
}

export function parseDatabaseCount(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) < 1 || Number(text) > MAX_DATABASES) {
    throw new InvalidArgumentError(`Give a number from 1 to ${MAX_DATABASES}.`);
  }
  return Number(text);
}

export function chooseDatabaseCount(existing: number, wanted: number = existing): number {
  if (wanted >= existing) return wanted;
  throw new Error(
    `There are ${existing} databases already, and the teams in any that was left out would be lost. ` +
      `Give --databases ${existing} or more, or leave the flag out.`,
  );
}
