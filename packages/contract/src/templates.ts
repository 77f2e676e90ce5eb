import { z } from "zod";
import { Content } from "./content.ts";
import { Locale, Name, Timestamp, UserId } from "./fields.ts";
import { NEEDS_INBOX, Policy, Transport } from "./notify.ts";
import { Restraint } from "./restraint.ts";
import { OptionalWording, Templating, Vars, wordedOrTemplated } from "./templating.ts";

const { category, bypassQuietHours, bypassCaps, inbox, push, private: hidden } = Policy.shape;

const TemplateFields = Content.extend({
  ...Transport.shape,
  ...{ category, bypassQuietHours, bypassCaps, inbox, push, private: hidden },
  vars: Vars.optional().meta({ description: "Values for those that a send leaves out." }),
});

export const TemplatePayload = TemplateFields.refine((payload) => !payload.private || payload.inbox, {
  path: ["private"],
  message: "needs inbox: true, since only the inbox holds the text",
}).refine((payload) => payload.push !== false || payload.inbox, NEEDS_INBOX);
export type TemplatePayload = z.output<typeof TemplatePayload>;

export const TemplateInput = z.strictObject({ payload: TemplatePayload });
export type TemplateInput = z.output<typeof TemplateInput>;

export const Template = z.object({ label: z.string(), payload: TemplatePayload, updatedAt: Timestamp });
export type Template = z.output<typeof Template>;

export const TemplatePreviewInput = z.strictObject({
  payload: TemplateFields.extend({
    ...OptionalWording.shape,
    ...Templating.shape,
    digest: Restraint.shape.digest,
  }).check(wordedOrTemplated),
  vars: Vars.optional(),
  userId: UserId.optional().meta({ description: "Whose attributes and language to use. Default: someone with none." }),
  subscriptionId: Name.optional().meta({ description: "Whose `device`. Default: the user's newest active one." }),
  locale: Locale.optional().meta({ description: "In place of the person's language." }),
});
export type TemplatePreviewInput = z.output<typeof TemplatePreviewInput>;

export const TemplatePreview = z.object({
  title: z.string(),
  body: z.string(),
  url: z.string().nullable(),
  icon: z.string().optional(),
  image: z.string().optional(),
  actions: z.array(z.object({ action: z.string(), title: z.string(), url: z.string() })).optional(),
  skipped: z.string().optional().meta({ description: "Why this person would be sent nothing, if so." }),
  warnings: z
    .array(z.string())
    .optional()
    .meta({ description: "Each output that can be missing and has no `default`." }),
});
export type TemplatePreview = z.output<typeof TemplatePreview>;
