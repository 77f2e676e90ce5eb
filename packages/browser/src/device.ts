import type { Registration, SubscriptionInput } from "@shirase/contract/subscriptions";
import { createStore, get, set } from "idb-keyval";
import type { App } from "./api.ts";

/** What pages and worker remember, under the worker's scope. Not in Cache Storage, which sites' own workers clear. */
export interface Device extends App {
  deviceId: string;
  /** The person's choice. Absent until they have made one. */
  wanted?: boolean;
  /** `wanted` is false only because subscribing failed, so the prompt may ask again. */
  failed?: boolean;
  locale?: string | null;
  /** Changes that the server has not taken yet. `resync: false` is the person's own request to subscribe. */
  pending: Pick<SubscriptionInput, "topics" | "preferences" | "attributes" | "userToken" | "resync">;
  /** The server's last answer. */
  registration?: Registration;
  /** What the server was last told, and when. */
  synced?: string;
  syncedAt?: number;
}

export const store = /* @__PURE__ */ createStore("shirase", "devices");

export function readDevice(scope: string): Promise<Device | undefined> {
  return get(scope, store);
}

export function saveDevice(scope: string, device: Device): Promise<void> {
  return set(scope, device, store);
}

/** Tabs and the worker take turns, or they would undo each other's changes and each make a subscription. */
export async function inTurn<Result>(name: string, work: () => Promise<Result>): Promise<Result> {
  return navigator.locks.request(`shirase ${name}`, work);
}
