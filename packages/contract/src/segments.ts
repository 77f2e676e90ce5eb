import { z } from "zod";
import { Timestamp } from "./fields.ts";
import { Filter } from "./filters.ts";
import { AudienceInput } from "./notify.ts";
import { PUSH_SERVICES } from "./subscriptions.ts";

export const SegmentInput = z.strictObject({ where: Filter });
export type SegmentInput = z.output<typeof SegmentInput>;

export const Segment = z.object({ label: z.string(), where: Filter, createdAt: Timestamp, updatedAt: Timestamp });
export type Segment = z.output<typeof Segment>;

export const SampleInput = AudienceInput.extend({
  limit: z.int().min(1).max(100).optional().meta({ description: "Default: 10." }),
});
export type SampleInput = z.output<typeof SampleInput>;

export const AudienceSample = z.object({
  data: z.array(
    z.object({
      id: z.string(),
      userId: z.string().nullable(),
      service: z.enum(PUSH_SERVICES),
      country: z.string().nullable(),
      locale: z.string().nullable().meta({ description: "The language in force." }),
      lastSeenAt: Timestamp.nullable(),
    }),
  ),
  complete: z.boolean().meta({ description: "True if the whole audience was searched, so that these are all." }),
});
export type AudienceSample = z.output<typeof AudienceSample>;
