import type { Content } from "@shirase/contract/content";
import type { ChannelName } from "@shirase/contract/subscriptions";
import type { Envelope } from "@shirase/contract/wire";
import type { Message } from "../../content/message.ts";
import type { Core } from "../../platform/core.ts";
import type { Delivery } from "../store/deliveries.ts";
import type { Claim, Device } from "./claim.ts";
import type { PushResult } from "./push-results.ts";

/** Everything that one push says, whichever channel carries it. */
export interface Push extends Pick<Message, "urgency" | "collapseKey"> {
  device: Device;
  content: Content;
  envelope: Envelope;
  /** In seconds from now. */
  ttl(): number;
}

/** Sends a request's pushes, on one connection and within a second more than `SEND_TIMEOUT`. Gives an answer for each, in order. */
export type Transmit = () => Promise<PushResult[]>;

/** Does the work that needs no connection, such as encrypting, for one request's pushes. They may never be sent. */
export type Prepare = (pushes: Push[]) => Promise<Transmit>;

/** A way to reach devices. The pipeline knows channels by this alone. */
export interface Channel {
  pushesPerRequest: number;
  /** The service that takes the device's pushes. Throttling and stalls are tracked for each. */
  origin(core: Core, device: Device): string;
  /** Gets the credentials for these devices ready. */
  open(core: Core, claim: Claim, devices: Device[]): Promise<Prepare>;
  /** Learns what became of sent deliveries whose tickets are due, and edits them. A settled one has its ticket cleared. */
  confirm?(core: Core, claim: Claim, deliveries: Delivery[]): Promise<void>;
}

declare module "../../platform/core.ts" {
  interface Plugins {
    channels: Record<ChannelName, Channel>;
  }
}
