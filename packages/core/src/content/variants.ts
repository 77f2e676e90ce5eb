import type { Content } from "@shirase/contract/content";
import { fieldError, ShiraseError } from "@shirase/contract/errors";
import { EXPERIMENT_FIELDS, type Experiment, type Variant } from "@shirase/contract/experiments";
import type { Message } from "./message.ts";

export interface StoredExperiment extends Experiment {
  /** Set when a test is decided, and never changed: it is what the rest were sent. */
  winner?: { index: number; significant: boolean };
}

/** Parts the fields that divide an audience from a payload's others. */
export function splitExperiment<Payload extends Experiment>(
  payload: Payload,
): [Experiment | undefined, Omit<Payload, keyof Experiment>] {
  const { variants, test, holdout, spreadOver, ...rest } = payload;
  return [dividesAudience(payload) ? { variants, test, holdout, spreadOver } : undefined, rest];
}

export function dividesAudience(payload: Experiment): boolean {
  return EXPERIMENT_FIELDS.some((field) => payload[field]);
}

export function variantContent(content: Content, { name: _name, ...own }: Variant): Content {
  return { ...content, ...own };
}

/**
 * What a notification's deliveries point to by their `message`: each variant in turn, and last a decided test's winner,
 * which is for the rest. With no variants it is the message alone.
 */
export function messagesOf(message: Message): Message[] {
  const { experiment, ...shared } = message;
  if (!experiment?.variants) return [message];
  const { variants, winner } = experiment;
  const sent = winner ? [...variants, variants[winner.index] as Variant] : variants;
  return sent.map((variant, position) => ({
    ...shared,
    content: variantContent(message.content, variant),
    position,
    variantName: variant.name,
    compared: position < variants.length,
  }));
}

/** `messagesOf` for stored deliveries, which go on pointing to their variants after erasure has left one message. */
export function messagesFor(message: Message, deliveries: { message: number }[]): Message[] {
  const messages = messagesOf(message);
  for (const delivery of deliveries) while (messages.length <= delivery.message) messages.push(message);
  return messages;
}

/** Readers of a translation that the variants share all see one text, and so only blur the comparison. */
export function sharedTranslationWarnings({ content, experiment }: Pick<Message, "content" | "experiment">): string[] {
  const languages = Object.keys(content.locales ?? {}).join(", ");
  const untranslated = experiment?.variants?.filter(({ title, body, locales }) => (title || body) && !locales) ?? [];
  if (!languages || untranslated.length < 2) return [];
  return [`Readers of ${languages} get the same translation in several variants. Give each variant its own locales.`];
}

/** The message with new variants, if any. It refuses a change to `text` that nobody would see. */
export function changeVariants(
  message: Message,
  variants: Variant[] | undefined,
  text: object,
  fired: boolean,
): Message {
  const stored = message.experiment?.variants;
  if (variants && !stored) throw fieldError("INVALID_INPUT", "variants", "can be changed only on a send that has some");
  if (variants && fired)
    throw new ShiraseError("CONFLICT", "Its variants have gone out in some zones, and their results would be mixed.");
  const changed = variants ?? stored;
  const hidden = Object.keys(text).find((field) => changed?.every((variant) => field in variant));
  if (hidden && !variants)
    throw fieldError("INVALID_INPUT", hidden, "would not be shown, since every variant has its own. Change variants");
  return variants ? { ...message, experiment: { ...message.experiment, variants } } : message;
}
