import type { App, Notify, Variant } from "@shirase/sdk";
import { type Command, InvalidArgumentError } from "commander";
import { delay, json, once, text } from "../flags.ts";

export interface ExperimentFlags extends Pick<Notify, "holdout" | "goal" | "campaign"> {
  variant?: Variant[];
  testShare?: number;
  /** In milliseconds, as is `spreadOver`. */
  decideAfter?: number;
  spreadOver?: number;
}

function share(value: string): number {
  const [, number, percent] = /^(\d*\.?\d+) ?(%?)$/.exec(value.trim()) ?? [];
  const fraction = Number(number) / (percent ? 100 : 1);
  if (!(fraction <= 1)) throw new InvalidArgumentError("Give a share such as 0.1, or 10%.");
  return fraction;
}

/** Reads `short=Sale ends today`, which is a name and a title, or a variant's JSON. */
function variants(value: string, earlier: Variant[] = []): Variant[] {
  if (text(value).trimStart().startsWith("{")) return [...earlier, json(value) as Variant];
  const [, name, title] = /^([^=]+)=(.+)$/s.exec(value) ?? [];
  if (!name) throw new InvalidArgumentError("Give a name and a title, such as short=Sale, or the variant as JSON.");
  return [...earlier, { name, title }];
}

export function withExperiment(send: Command): Command {
  return send
    .optionsGroup("Variants, holdout and pace:")
    .option("--variant <name=title>", "one of 2 to 8, or its JSON; repeatable", variants)
    .option("--test-share <share>", "try the variants on so many, such as 20%, then send the winner", share)
    .option("--decide-after <time>", "how long that test takes, such as 4h", delay)
    .option("--holdout <share>", "send so many nothing, to measure the lift", share)
    .option("--spread-over <time>", "let the pushes leave in even steps, such as over 1h", delay)
    .option("--goal <event>", "the event that counts as a conversion", once)
    .option("--campaign <name>", "for reports and utm_campaign", once);
}

/** Only the fields that were given, so that `--extra` can set the others. */
export function experimentOf(flags: ExperimentFlags): Partial<Notify> {
  const { variant, testShare, decideAfter, holdout, spreadOver, goal, campaign } = flags;
  if ((testShare === undefined) !== (decideAfter === undefined))
    throw new Error("A test needs both --test-share and --decide-after.");
  const test = decideAfter && { share: testShare, decideAfter: decideAfter / 1000 };
  const fields = { variants: variant, test, holdout, spreadOver: spreadOver && spreadOver / 1000, goal, campaign };
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined));
}

/** Reads `shirase/push`, or `off`. */
export function utm(value: string): App["utm"] | "off" {
  if (value === "off") return value;
  const [, source, medium] = /^([^/]+)\/([^/]+)$/.exec(value.trim()) ?? [];
  if (!source || !medium) throw new InvalidArgumentError("Give a source and a medium, such as shirase/push, or off.");
  return { source, medium };
}
