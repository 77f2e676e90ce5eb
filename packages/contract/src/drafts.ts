import { z } from "zod";
import { nestsWithin } from "./content.ts";
import { Timestamp } from "./fields.ts";
import { LIMITS } from "./limits.ts";
import { refusal } from "./parse.ts";

/** Room for `data` at its deepest, inside a variant. */
const DEPTH = LIMITS.dataDepth + 4;

export const UnfinishedSend = z
  .looseObject({})
  .refine((send) => nestsWithin(send, DEPTH), { message: `must not nest deeper than ${DEPTH} levels`, abort: true })
  .refine(
    (send) => new Blob([JSON.stringify(send)]).size <= LIMITS.draftBytes,
    refusal("PAYLOAD_TOO_LARGE", `must be at most ${LIMITS.draftBytes} bytes as JSON`),
  )
  .meta({ description: "Any of the fields of `POST /notify`. They are checked only when it is sent." });
export type UnfinishedSend = z.output<typeof UnfinishedSend>;

export const CopiedSend = z.object({ send: UnfinishedSend });
export type CopiedSend = z.output<typeof CopiedSend>;

export const DraftInput = z.strictObject({
  send: UnfinishedSend,
  revision: z.int().min(0).optional().meta({
    description: "The revision that was edited, or 0 for a new draft. If another is stored, the response is 409.",
  }),
});
export type DraftInput = z.output<typeof DraftInput>;

export const ListedDraft = z.object({
  label: z.string(),
  title: z.string().nullable(),
  revision: z.int(),
  updatedAt: Timestamp,
});
export type ListedDraft = z.output<typeof ListedDraft>;

export const Draft = ListedDraft.extend({ send: UnfinishedSend });
export type Draft = z.output<typeof Draft>;
