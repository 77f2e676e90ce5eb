import { z } from "zod";
import { nestsWithin } from "./content.ts";
import { Name, nonEmptyListOf, Timestamp, UserId } from "./fields.ts";
import { LIMITS } from "./limits.ts";
import { Unsubscribe } from "./subscriptions.ts";

export const DEFAULT_CURRENCY = "USD";
/** Sums of such values stay exact to the cent. */
const LARGEST_VALUE = 1e12;

const EventData = z
  .looseObject({})
  .refine((data) => nestsWithin(data, LIMITS.dataDepth), {
    message: `must not nest deeper than ${LIMITS.dataDepth} levels`,
    abort: true,
  })
  .refine(
    (data) => new TextEncoder().encode(JSON.stringify(data)).length <= LIMITS.eventDataBytes,
    `must have at most ${LIMITS.eventDataBytes} bytes as JSON`,
  );

/** How a device proves itself with the public key. */
const proof = Unsubscribe.pick({ endpoint: true, auth: true, expoToken: true, deviceId: true }).shape;

export const EventInput = z.strictObject({
  name: Name,
  userId: UserId.optional(),
  subscriptionId: Name.optional(),
  id: UserId.optional().meta({ description: "Your own id for the event. A repeated one counts once." }),
  data: EventData.optional(),
  value: z.number().min(-LARGEST_VALUE).max(LARGEST_VALUE).optional().meta({ description: "Secret keys only." }),
  currency: z
    .string()
    .regex(/^[a-z]{3}$/i, "must be a three-letter currency code such as EUR")
    .toUpperCase()
    .optional()
    .meta({ description: `Of \`value\`. Default: ${DEFAULT_CURRENCY}.` }),
  ...proof,
});
export type EventInput = z.output<typeof EventInput>;

/** A device's proof may stand beside the list, for all of its events. */
export const EventBatch = z.strictObject({ events: nonEmptyListOf(EventInput, LIMITS.batchEvents), ...proof });
export type EventBatch = z.output<typeof EventBatch>;

export const EventsAccepted = z.object({
  accepted: z.int(),
  repeated: z.int().meta({ description: "Those whose `id` was known, and which changed nothing." }),
});
export type EventsAccepted = z.output<typeof EventsAccepted>;

export const TrackedEvent = z.object({
  id: z.string().nullable().meta({ description: "The one that it was given." }),
  name: z.string(),
  userId: z.string().nullable(),
  subscriptionId: z.string().nullable().meta({ description: "For a device that had no user." }),
  data: z.record(z.string(), z.unknown()).nullable(),
  value: z.number().nullable(),
  currency: z.string().nullable(),
  createdAt: Timestamp,
});
export type TrackedEvent = z.output<typeof TrackedEvent>;
