import { z } from "zod";
import { ERROR_STATUS, type ErrorCode } from "./errors.ts";
import { listOf } from "./fields.ts";
import { LIMITS } from "./limits.ts";

/** Rows are checked one by one, so that a bad row is reported and the rest are stored. */
export const ImportRows = listOf(z.unknown(), LIMITS.importRows);

export const ImportResult = z.object({
  created: z.int(),
  updated: z.int().meta({ description: "Rows that were already known, whether or not anything changed." }),
  unchanged: z.int().meta({ description: "Those of `updated` that changed nothing." }),
  rejected: z.array(
    z.object({ index: z.int(), code: z.enum(Object.keys(ERROR_STATUS) as ErrorCode[]), error: z.string() }),
  ),
});
export type ImportResult = z.output<typeof ImportResult>;
