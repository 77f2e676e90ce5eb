import { Shirase, ShiraseError } from "@shirase/sdk";
import { requireConnection } from "./connection.ts";

export function connect(): Shirase {
  return new Shirase(requireConnection());
}

/** For a call whose refusal with this code is an answer, not a failure. */
export async function unless<Value>(code: ShiraseError["code"], call: Promise<Value>): Promise<Value | undefined> {
  try {
    return await call;
  } catch (error) {
    if (error instanceof ShiraseError && error.code === code) return undefined;
    throw error;
  }
}
