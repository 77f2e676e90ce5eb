import type { Services } from "../../platform/core.ts";
import { sha256 } from "../../platform/secrets.ts";

/** A page of a send calls all of them at once, and an invocation has six connections. */
export const HUBS_PER_APP = 4;

/** A hub is reached through its binding, so the host means nothing. */
export const HUB_URL = "https://hub.invalid/";

/** What a hub is told. Without `tags` it is for all of its sockets. */
export interface Signal {
  type: "changed" | "ended";
  tags?: string[];
}

/** A socket's tag has at most 256 bytes, which a user's id can exceed. And so no hub holds an id. */
export function tagOf(appId: string, userId: string): Promise<string> {
  return sha256(`${appId} ${userId}`);
}

export function hubNumberOf(tag: string): number {
  return tag.charCodeAt(0) % HUBS_PER_APP;
}

export function openHub({ inboxHubs }: Services, appId: string, number: number): DurableObjectStub {
  return inboxHubs.get(inboxHubs.idFromName(`${appId} ${number}`));
}
