import { fieldError, ShiraseError } from "@shirase/contract/errors";
import type { Variant } from "@shirase/contract/experiments";
import { variantContent } from "./experiment.ts";
import type { Message } from "./message.ts";

/**
 * What a notification's deliveries point to by their `message`: each variant in turn, and last a decided test's winner,
 * which is for the rest. With no variants it is the message alone.
 */
export function messagesOf(message: Message): Message[] {
  const { experiment, ...shared } = message;
  if (!experiment?.variants) return [message];
  const { variants, winner } = experiment;
  const sent = winner ? [...variants, variants[winner.index] as Variant] : variants;
  return sent.map((variant, variantIndex) => ({
    ...shared,
    content: variantContent(message.content, variant),
    variantIndex,
    variantName: variant.name,
    compared: variantIndex < variants.length,
  }));
}

/** `messagesOf` for stored deliveries, which go on pointing to their variants after erasure has left one message. */
export function messagesFor(message: Message, deliveries: { message: number }[]): Message[] {
  const messages = messagesOf(message);
  for (const delivery of deliveries) while (messages.length <= delivery.message) messages.push(message);
  return messages;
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
  if (!variants) return message;
  // A send with no wording of its own is listed under its first variant's.
  const content = { ...message.content };
  for (const part of ["title", "body"] as const)
    if (content[part] === stored?.[0]?.[part] && variants.every((variant) => variant[part]))
      content[part] = variants[0]?.[part] as string;
  return { ...message, content, experiment: { ...message.experiment, variants } };
}
