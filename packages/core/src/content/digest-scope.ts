import type { DigestSummary } from "@shirase/contract/restraint";

const NAMED_ACTORS = 3;

/** What a text sees as `digest`, given each event's actor from the earliest. */
export function digestScope(ofEvents: (string | null | undefined)[]): DigestSummary {
  const actors = [...new Set(ofEvents.flatMap((actor) => actor ?? []).reverse())];
  return { count: ofEvents.length, actors: actors.slice(0, NAMED_ACTORS), actorCount: actors.length };
}
