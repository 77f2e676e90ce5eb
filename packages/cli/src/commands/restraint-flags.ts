import type { Cap, Notify } from "@shirase/sdk";
import { type Command, InvalidArgumentError, Option } from "commander";
import { delay, once, text } from "../flags.ts";

export interface RestraintFlags {
  bypassCaps?: boolean;
  replaceKey?: string;
  digestKey?: string;
  /** In milliseconds. */
  digestWindow?: number;
  actor?: string;
  leading?: boolean;
}

export function withRestraint(send: Command): Command {
  return send
    .optionsGroup("Fewer pushes (a replace key and a digest need --user):")
    .option("--bypass-caps", "neither stopped by frequency caps nor counted toward them")
    .addOption(
      new Option("--replace-key <key>", "replaces each user's earlier sends with this key")
        .argParser(once)
        .conflicts("digestKey"),
    )
    .option("--digest-key <key>", "collects each user's sends under this key into one push", once)
    .option("--digest-window <time>", "for how long, such as 10m", delay)
    .option("--actor <name>", "who did it, for {{ digest.actors }}", once)
    .option("--leading", "send a digest's first at once");
}

export function restraintOf(flags: RestraintFlags): Pick<Notify, "bypassCaps" | "replaceKey" | "digest"> {
  const { bypassCaps, replaceKey, digestKey: key, digestWindow, actor, leading } = flags;
  if (!(key || digestWindow || actor || leading)) return { bypassCaps, replaceKey, digest: undefined };
  if (!key || !digestWindow) throw new Error("A digest needs both --digest-key and --digest-window.");
  return { bypassCaps, replaceKey, digest: { key, window: digestWindow / 1000, actor, leading } };
}

/** Reads `3/1d`, or `3/1d:offers,news`. */
export function caps(value: string, earlier: Cap[] = []): Cap[] {
  const [, max, per, categories] = /^([1-9]\d*)\/([^:]+)(?::(.+))?$/.exec(text(value).trim()) ?? [];
  if (!per) throw new InvalidArgumentError("Give pushes and a time, such as 3/1d, or 3/1d:offers,news for categories.");
  const names = categories?.split(",").map((name) => name.trim());
  return [...earlier, { max: Number(max), per: delay(per) / 1000, categories: names }];
}

export function describeCap({ max, per, categories }: Cap): string {
  const [unit, seconds] = Object.entries({ d: 86_400, h: 3600, m: 60 }).find(([, each]) => per % each === 0) ?? [
    "s",
    1,
  ];
  return `${max}/${per / seconds}${unit}${categories ? `:${categories.join(",")}` : ""}`;
}
