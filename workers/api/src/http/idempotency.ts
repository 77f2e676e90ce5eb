import { Key } from "@shirase/contract/fields";
import { z } from "zod";

/** The headers of a route that is safe to repeat. `description` says what a repeat gets. */
export function idempotencyHeader(description: string): z.ZodObject<{ "idempotency-key": z.ZodOptional<typeof Key> }> {
  return z.object({ "idempotency-key": Key.optional().meta({ description }) });
}
