import { instantOf } from "./local-time.ts";

/** Noon on a day that each change has moved, with the release of the IANA time zone database that brought it. */
const CHANGES = [
  { zone: "America/Asuncion", noon: "2025-07-01T12:00", offset: "-03:00" }, // 2025a
  { zone: "America/Vancouver", noon: "2026-12-01T12:00", offset: "-07:00" }, // 2026b
  { zone: "America/Edmonton", noon: "2026-12-01T12:00", offset: "-06:00" }, // 2026c
  { zone: "Africa/Casablanca", noon: "2026-12-01T12:00", offset: "+00:00" }, // 2026c
];

/** Zone rules are compiled into the runtime, so they can be older than this code. */
export function outdatedZones(changes: typeof CHANGES = CHANGES): string[] {
  return changes
    .filter(({ zone, noon, offset }) => instantOf(noon, zone) !== Date.parse(noon + offset))
    .map(({ zone }) => zone);
}
