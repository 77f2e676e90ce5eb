import type { ChannelName } from "@shirase/contract/subscriptions";
import type { Channel } from "./channel.ts";
import { webPush } from "./web-push.ts";

export const CHANNELS = { webpush: webPush } as Record<ChannelName, Channel>;
