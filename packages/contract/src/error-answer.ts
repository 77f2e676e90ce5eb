import { z } from "zod";
import { ERROR_STATUS, type ErrorBody, type ErrorCode } from "./errors.ts";

/** Apart from errors.ts, which a page can import without zod. */
export const ErrorAnswer = z.object({
  error: z.string().meta({ description: "What is wrong, and what to do." }),
  code: z.enum(Object.keys(ERROR_STATUS) as ErrorCode[]),
  requestId: z.string().meta({ description: "Finds the request in the operator's logs." }),
  issues: z.array(z.object({ path: z.string(), message: z.string() })).optional(),
  upgrade_url: z.string().optional().meta({ description: "Where a larger plan lifts the limit." }),
}) satisfies z.ZodType<ErrorBody>;
export type ErrorAnswer = z.output<typeof ErrorAnswer>;
