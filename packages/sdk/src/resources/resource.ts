import { ShiraseError } from "../error.ts";
import type { Transport } from "../transport.ts";

export abstract class Resource {
  protected readonly call: Transport;

  constructor(transport: Transport) {
    this.call = transport;
  }
}

/** The keys of `to` narrow one another, so one that JSON drops widens the audience. */
function refuseUndefinedKey(to: object): void {
  const dropped = Object.entries(to).find(([, value]) => value === undefined);
  // Programs pass `userIds`, `tags` and `topics` side by side with all but one undefined, and mean that one.
  const given = Object.values(to).filter((value) => value !== undefined);
  const isOneOfThree = given.length < 2 && Object.keys(to).every((key) => ["userIds", "tags", "topics"].includes(key));
  if (dropped && !isOneOfThree)
    throw new ShiraseError("INVALID_INPUT", `to.${dropped[0]} is undefined. Give it a value, or leave it out.`);
}

/** For fields whose absence means everyone. JSON drops `undefined` and functions, so `{ endpoint: device?.endpoint }` would too. */
export function refuseUndefined(body: object, ...fields: string[]): void {
  if (fields.includes("to")) refuseUndefinedKey((body as { to?: object } | undefined)?.to ?? {});
  const named = Object.entries(body ?? {}).filter(([field]) => fields.includes(field));
  const [first] = named;
  if (!first || named.some(([, value]) => !["undefined", "function", "symbol"].includes(typeof value))) return;
  const what = first[1] === undefined ? "undefined" : `a ${typeof first[1]}`;
  throw new ShiraseError("INVALID_INPUT", `${first[0]} is ${what}. To mean everyone, leave it out.`);
}
