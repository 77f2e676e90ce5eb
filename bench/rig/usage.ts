/** What a Worker has used of the things that Cloudflare bills. */
export const NO_USAGE = {
  invocations: 0,
  d1Calls: 0,
  /** Those of them that wrote a row. */
  d1Writes: 0,
  /** The first database holds the control tables. */
  firstDatabaseStatements: 0,
  /** These three are the sums of D1's own `meta`. */
  rowsRead: 0,
  rowsWritten: 0,
  d1Milliseconds: 0,
  /** In milliseconds. */
  longestStatement: 0,
  /** A message counts when it is written, when it is read and when it is deleted. */
  queueOperations: 0,
  objectCalls: 0,
};
export type Usage = typeof NO_USAGE;

export function addUsage(first: Usage, second: Usage): Usage {
  const names = Object.keys(NO_USAGE) as (keyof Usage)[];
  const sums = Object.fromEntries(names.map((name) => [name, first[name] + second[name]])) as Usage;
  return { ...sums, longestStatement: Math.max(first.longestStatement, second.longestStatement) };
}

/** The host by which a request is for the meter, and not for the Worker inside it. */
export const METER = "http://meter.invalid";
