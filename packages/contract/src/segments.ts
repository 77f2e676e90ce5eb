import { z } from "zod";
import { Timestamp } from "./fields.ts";
import { Filter } from "./filters.ts";

export const SegmentInput = z.strictObject({ where: Filter });
export type SegmentInput = z.output<typeof SegmentInput>;

export const Segment = z.object({ label: z.string(), where: Filter, createdAt: Timestamp, updatedAt: Timestamp });
export type Segment = z.output<typeof Segment>;
