import type { AudienceInput, Filter } from "@shirase/sdk";
import type { Command } from "commander";
import { json, once, repeatable } from "../flags.ts";

export interface AudienceFlags {
  user?: string[];
  tag?: string[];
  anyTag?: string[];
  notTag?: string[];
  topic?: string[];
  device?: string[];
  segment?: string;
  where?: Filter;
  endpoint?: string;
  exceptUser?: string[];
  locale?: string[];
}

/** The flags that make up `to`. */
export function withAudience(command: Command): Command {
  return command
    .option("--user <id>", "this user's devices", repeatable)
    .option("--topic <name>", "devices that follow any of these", repeatable)
    .option("--tag <name>", "devices with all of these tags", repeatable)
    .option("--any-tag <name>", "devices with any of these tags", repeatable)
    .option("--not-tag <name>", "devices with none of these tags", repeatable)
    .option("--device <id>", "only these devices, such as sub_7", repeatable)
    .option("--segment <label>", "only devices in this segment", once)
    .option("--where <json>", "only devices that match this filter", json);
}

export function audienceOf({
  user,
  topic,
  tag,
  anyTag,
  notTag,
  device,
  segment,
  where,
  endpoint,
  exceptUser,
  locale,
}: AudienceFlags): AudienceInput {
  const tags = (tag || anyTag || notTag) && { all: tag, any: anyTag, none: notTag };
  const keys = { userIds: user, topics: topic, tags, subscriptionIds: device, segment, where };
  // A filter of null or false is passed on, for the API to refuse.
  const given = Object.entries(keys).filter(([, value]) => value !== undefined);
  return {
    ...(given.length > 0 && { to: Object.fromEntries(given) }),
    ...(endpoint && { endpoint }),
    exceptUserIds: exceptUser,
    onlyLocales: locale,
  };
}
