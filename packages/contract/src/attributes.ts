import { z } from "zod";
import { identifier, Labels } from "./fields.ts";
import { LIMITS } from "./limits.ts";

export const AttributeName = identifier(LIMITS.nameLength);

const AttributeText = z
  .string()
  .max(LIMITS.attributeLength, `must have at most ${LIMITS.attributeLength} characters`)
  .refine((text) => !/[\0\p{Cs}]/u.test(text), "must not contain NUL or half of a surrogate pair");

export const AttributeValue = z.union([AttributeText, z.number(), z.boolean()], {
  error: "must be text, a number, true or false",
});
export type AttributeValue = z.output<typeof AttributeValue>;

export const Attributes = z.record(z.string(), z.union([z.string(), z.number(), z.boolean()]));
export type Attributes = z.output<typeof Attributes>;

export const AttributeChange = z
  .record(AttributeName, AttributeValue.nullable())
  .refine((change) => Object.keys(change).length <= LIMITS.attributes, `must have at most ${LIMITS.attributes} values`)
  .meta({ description: `Merged with those stored, up to ${LIMITS.attributes}. \`null\` removes one.` });
export type AttributeChange = z.output<typeof AttributeChange>;

export const tagChanges = {
  addTags: Labels.optional().meta({ description: "Added to the tags that are there." }),
  removeTags: Labels.optional(),
};

export const Country = z
  .string()
  .regex(/^[a-z]{2}$/i, "must be a two-letter country code such as DE")
  .toUpperCase();

const ATTRIBUTE_TYPES = ["string", "number", "boolean", "time"] as const;
export type AttributeType = (typeof ATTRIBUTE_TYPES)[number];

const KnownAttribute = z.object({
  name: z.string(),
  type: z.enum(ATTRIBUTE_TYPES).meta({ description: "Of the first value seen. `time` is an ISO time, as text." }),
});

export const KnownNames = z.object({
  user: z.array(KnownAttribute),
  device: z.array(KnownAttribute),
  events: z.array(z.string()),
});
export type KnownNames = z.output<typeof KnownNames>;
