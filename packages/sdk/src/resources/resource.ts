import { ShiraseError } from "../error.ts";
import type { Transport } from "../transport.ts";

export abstract class Resource {
  protected readonly call: Transport;

  constructor(transport: Transport) {
    this.call = transport;
  }
}

/** For fields whose absence means everyone. JSON drops `undefined` and functions, so `{ endpoint: device?.endpoint }` would too. */
export function refuseUndefined(body: object, ...fields: string[]): void {
  const named = Object.entries(body ?? {}).filter(([field]) => fields.includes(field));
  const [first] = named;
  if (!first || named.some(([, value]) => !["undefined", "function", "symbol"].includes(typeof value))) return;
  const what = first[1] === undefined ? "undefined" : `a ${typeof first[1]}`;
  throw new ShiraseError("INVALID_INPUT", `${first[0]} is ${what}. To mean everyone, leave it out.`);
}
