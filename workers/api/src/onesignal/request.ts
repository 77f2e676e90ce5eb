import { numberIfNumeric } from "@shirase/contract/numeric-text";
import { z } from "zod";

export const USE_OURS = "Send it with POST /api/v1/notify, which takes template and vars";

/** Their examples give these as text, and their clients' users often as numbers. */
const Value = z.union([z.string(), z.number()]).transform(String);
const Whole = z.preprocess((value) => (typeof value === "string" ? numberIfNumeric(value) : value), z.int().min(0));
const Texts = z.record(z.string(), z.string().nullish());

const Condition = z.object({
  operator: z
    .string()
    .toUpperCase()
    .pipe(z.enum(["AND", "OR"]))
    .optional(),
  field: z.string().optional(),
  key: z.string().optional(),
  relation: z.string().optional(),
  value: z.union([Value, z.boolean().transform(String)]).optional(),
  hours_ago: Value.optional(),
});
export type Condition = z.output<typeof Condition>;

const Ids = z.array(Value).max(20_000);
const Labels = z.array(z.string()).max(50);

/** What Shirase reads of OneSignal's create-notification request. Whatever else it holds stays in it, unchecked. */
export const OneSignalRequest = z.looseObject({
  include_aliases: z.strictObject({ external_id: Ids.min(1, "must not be an empty list") }).optional(),
  include_external_user_ids: Ids.optional(),
  included_segments: Labels.optional(),
  excluded_segments: Labels.optional(),
  filters: z.array(Condition).max(200).optional(),
  target_channel: z.literal("push").optional(),
  channel_for_external_user_ids: z.literal("push").optional(),

  template_id: z.literal("", `cannot be honoured. ${USE_OURS}`).optional(),
  contents: Texts.refine((texts) => texts.en, "must have a text under en"),
  headings: Texts.optional(),
  url: z.string().optional(),
  web_url: z.string().optional(),
  chrome_web_icon: z.string().optional(),
  firefox_icon: z.string().optional(),
  chrome_web_badge: z.string().optional(),
  chrome_web_image: z.string().optional(),
  global_image: z.string().optional(),
  web_buttons: z
    .array(z.object({ id: z.string(), text: z.string(), icon: z.string().optional(), url: z.string().optional() }))
    .max(10)
    .optional(),
  data: z.unknown().optional(),
  web_push_topic: z.string().optional(),

  send_after: z.string().optional(),
  delayed_option: z.literal(["timezone", ""], "can only be timezone").optional(),
  delivery_time_of_day: z.string().optional(),
  ttl: Whole.optional(),
  priority: Whole.optional(),
  enable_frequency_cap: z.boolean().optional(),
  idempotency_key: z.string().max(200).optional(),
  /** The older name of `idempotency_key`. */
  external_id: z.string().max(200).optional(),
});
export type OneSignalRequest = z.output<typeof OneSignalRequest>;
