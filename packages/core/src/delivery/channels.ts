import type { ChannelName } from "@shirase/contract/subscriptions";
import { expo } from "../expo/channel.ts";
import type { Channel } from "./channel.ts";
import { webPush } from "./web-push.ts";

export const CHANNELS: Record<ChannelName, Channel> = { webpush: webPush, expo };
