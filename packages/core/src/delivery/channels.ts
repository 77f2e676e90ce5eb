import type { ChannelName } from "@shirase/contract/subscriptions";
import { expo } from "../features/expo/channel.ts";
import type { Channel } from "./send/channel.ts";
import { webPush } from "./send/web-push.ts";

export const CHANNELS: Record<ChannelName, Channel> = { webpush: webPush, expo };
