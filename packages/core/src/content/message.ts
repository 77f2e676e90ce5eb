import type { Content } from "@shirase/contract/content";
import { fieldError } from "@shirase/contract/errors";
import type { Experiment } from "@shirase/contract/experiments";
import { LIMITS } from "@shirase/contract/limits";
import type { Payload, WholePayload } from "@shirase/contract/notify";
import { measurePush } from "@shirase/contract/wire";
import type { App } from "../apps/app.ts";
import type { Audience } from "../audience/audience.ts";
import { checkLiquid, checkTypedLinks } from "./check-liquid.ts";
import { digestScope } from "./digest-scope.ts";
import { type StoredExperiment, sharedTranslationWarnings, splitExperiment, variantContent } from "./experiment.ts";
import { privateContent } from "./private-wording.ts";
import type { Scopes } from "./render.ts";

/** What is said and under which rules, apart from to whom and when. */
export interface Message
  extends Omit<Payload, keyof Content | keyof Experiment | "vars" | "sendAt" | "localTime" | "delay"> {
  content: Content;
  /** With these, even if empty, the content is Liquid, and is rendered for each recipient. */
  scopes?: Scopes;
  ttl: number;
  /** Meant for the user rather than the device, so it is skipped if the device changes hands. */
  personal?: boolean;
  /** A reminder's TTL is its grace period, and only what is left of that goes on the wire. */
  recurring?: boolean;
  /** `left` is set as it is sent, if the run no longer wants it. */
  journey?: { id: number; run: number; left?: boolean };
  reminder?: {
    id: number;
    revision: number;
    localTime: string;
    timezone?: string;
    /** Whether it has an `unless`, and whether its snooze button can still be used. */
    conditional?: true;
    snoozable?: true;
    /** How many snoozes of the occurrence have led to this message. */
    snoozes?: number;
  };
  /** Set on a schedule's run once the schedule is paused or deleted, or no longer runs on that day. */
  stopped?: boolean;
  /** Set on a schedule's run to the schedule's id, once that has another audience than the run was planned for. */
  recheckSchedule?: number;
  /** Sets its default tag apart from those of the notification's other messages to the same user. */
  variant?: number;
  /** Its index among a bulk's messages. */
  position?: number;
  /** Names its feed or journey in reports. */
  label?: string;
  experiment?: StoredExperiment;
  /** Set on each of the messages that a send with variants comes to. The rest of a test are not `compared`. */
  variantIndex?: number;
  variantName?: string;
  compared?: boolean;
  /** Set where it is a digest that has closed, and not a send to be collected into one. */
  collected?: boolean;
  /** What the log shows in place of the content's Liquid. */
  shown?: { title?: string; body?: string };
  /** The content id of the user's inbox entry whose place its own takes. */
  replacesEntry?: string;
}

/** A sleeping Android phone holds a push of normal urgency for minutes, which only a broadcast can afford. */
export function defaultUrgency(audience: Audience["kind"]): Message["urgency"] {
  return audience === "users" ? "high" : undefined;
}

export function toMessage(payload: WholePayload, audience: Audience["kind"], personal: boolean): Message {
  const [experiment, { goal, campaign, ...undivided }] = splitExperiment(payload);
  const {
    ttl = LIMITS.defaultTtl,
    urgency = defaultUrgency(audience),
    collapseKey,
    template,
    vars,
    sendAt,
    localTime,
    delay,
    bypassCaps,
    replaceKey,
    digest,
    ...rest
  } = undivided;
  const { category, bypassQuietHours, inbox, push, private: hidden, eventKey, resources, ...content } = rest;
  return {
    content,
    template,
    scopes: digest ? { vars, digest: digestScope([digest.actor]) } : vars && { vars },
    bypassCaps,
    replaceKey,
    digest,
    ttl,
    urgency,
    collapseKey,
    category,
    bypassQuietHours,
    inbox,
    push,
    private: hidden,
    eventKey,
    resources,
    personal,
    experiment,
    goal,
    campaign,
  };
}

/** The reverse of `toMessage`, with the defaults that it filled in. */
export function toPayload(message: Message): WholePayload {
  const { content, ttl, urgency, collapseKey, category, bypassQuietHours, inbox, eventKey, resources } = message;
  const policy = {
    category,
    bypassQuietHours,
    inbox,
    push: message.push,
    private: message.private,
    eventKey,
    resources,
  };
  const { winner: _winner, ...experiment } = message.experiment ?? {};
  return {
    ...content,
    ...experiment,
    goal: message.goal,
    campaign: message.campaign,
    bypassCaps: message.bypassCaps,
    replaceKey: message.replaceKey,
    digest: message.digest,
    template: message.template,
    vars: message.scopes && (message.scopes.vars ?? {}),
    ttl,
    urgency,
    collapseKey,
    ...policy,
  };
}

/** Refuses content that cannot fit in a push, and gives a warning for content that some devices will not take. */
function checkSize(content: Content, siteUrl: string, path: string): string[] {
  const { bytes, locale } = measurePush(content, siteUrl);
  const where = path + (locale ? `locales.${locale}` : "body");
  if (bytes > LIMITS.pushBytes) {
    const excess = bytes - LIMITS.pushBytes;
    throw fieldError(
      "PAYLOAD_TOO_LARGE",
      where,
      `makes a push of ${bytes} bytes, with title, URLs and data; the limit is ${LIMITS.pushBytes}. Cut ${excess} bytes`,
    );
  }
  if (bytes <= LIMITS.androidFirefoxPushBytes) return [];
  return [
    `${where} makes a push of ${bytes} bytes. Firefox on Android may not receive more than ${LIMITS.androidFirefoxPushBytes}.`,
  ];
}

/** Checks the content's Liquid, or that it needs none. Gives the least that it can come out as. */
function checkContent({ content, scopes }: Pick<Message, "content" | "scopes">, path: string): Content {
  if (scopes) return checkLiquid(content, scopes.vars, path);
  checkTypedLinks(content, path);
  return content;
}

type Checked = Pick<Message, "content" | "scopes" | "push" | "private" | "experiment">;

/** `checkContent`, and `checkSize` for what a message puts on the wire, which for a private one is its stand-in. */
function checkOne(message: Checked, { siteUrl, settings }: App, path: string): string[] {
  const content = checkContent(message, path);
  if (!message.private && message.push !== false) return checkSize(content, siteUrl, path);
  const { bytes, locale } = measurePush(content, siteUrl);
  if (bytes > LIMITS.privateBytes) {
    throw fieldError(
      "PAYLOAD_TOO_LARGE",
      path + (locale ? `locales.${locale}` : "body"),
      `makes an inbox entry of ${bytes} bytes, with title, URLs and data; the limit is ${LIMITS.privateBytes}`,
    );
  }
  if (message.push === false) return [];
  const linked = Object.entries(content.locales ?? {}).flatMap(([tag, { url }]) => (url ? tag : []));
  const standIns = [null, ...linked].map((reader) => privateContent(content, settings, reader));
  const linkBytes = ({ url = siteUrl }: Content): number => JSON.stringify(new URL(url, siteUrl)).length;
  const largest = standIns.reduce((longest, next) => (linkBytes(next) > linkBytes(longest) ? next : longest));
  return checkSize(largest, siteUrl, path);
}

/** Refuses a message that cannot be sent, in any of its variants, and gives its warnings. */
export function checkMessage(message: Checked, app: App, path: string): string[] {
  const variants = message.experiment?.variants;
  if (!variants) return checkOne(message, app, path);
  const warnings = variants.flatMap((variant, index) =>
    checkOne({ ...message, content: variantContent(message.content, variant) }, app, `${path}variants.${index}.`),
  );
  return [...warnings, ...sharedTranslationWarnings(message.content, variants)];
}

const LOGGED_TITLE_LENGTH = 200;

/** What the log shows of a message that is pushed to nobody. No send pays for keeping the rest. */
export function withTitleOnly(message: Message): Message {
  const title = message.content.title.slice(0, LOGGED_TITLE_LENGTH).toWellFormed();
  return { ...message, content: { title, body: "" }, scopes: message.scopes && {} };
}
