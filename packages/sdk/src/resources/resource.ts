import { ShiraseError } from "../error.ts";
import type { Transport } from "../transport.ts";

export abstract class Resource {
  protected readonly call: Transport;

  constructor(transport: Transport) {
    this.call = transport;
  }
}

/** For fields whose absence means everyone. JSON drops what is undefined, so `{ endpoint: device?.endpoint }` would too. */
export function refuseUndefined(body: object, ...fields: string[]): void {
  const named = Object.entries(body).filter(([field]) => fields.includes(field));
  if (named.length === 0 || named.some(([, value]) => value !== undefined)) return;
  throw new ShiraseError("INVALID_INPUT", `${named[0]?.[0]} is undefined. To mean everyone, leave it out.`);
}
