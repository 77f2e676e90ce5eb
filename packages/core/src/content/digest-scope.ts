const NAMED_ACTORS = 3;

export interface DigestScope {
  count: number;
  /** The latest first. */
  actors: string[];
  actorCount: number;
}

/** What a text sees as `digest`, given each event's actor from the earliest. */
export function digestScope(ofEvents: (string | null | undefined)[]): DigestScope {
  const actors = [...new Set(ofEvents.flatMap((actor) => actor ?? []).reverse())];
  return { count: ofEvents.length, actors: actors.slice(0, NAMED_ACTORS), actorCount: actors.length };
}
