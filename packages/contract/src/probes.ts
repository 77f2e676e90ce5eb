import { z } from "zod";
import { Timestamp } from "./fields.ts";

const ProbeStep = z.object({
  kind: z.enum(["queue", "database", "cron"]),
  name: z.string().meta({ description: "Such as `queue direct`, `database 2` or `cron trigger`." }),
  status: z.enum(["waiting", "done", "failed"]),
  ms: z.int().nullable().meta({
    description: "A message's time in its queue, a database's time for one transaction, or the wait for cron.",
  }),
  error: z.string().nullable(),
});
export type ProbeStep = z.output<typeof ProbeStep>;

export const Probe = z.object({
  id: z.string(),
  startedAt: Timestamp,
  steps: z.array(ProbeStep),
  address: z.string().nullable().meta({
    description: "This request's address as rate limits see it: for IPv6, its /64. Null if it did not reach the API.",
  }),
  outdatedZones: z.object({ api: z.array(z.string()), consumer: z.array(z.string()).nullable() }).meta({
    description: "Of a few time zones whose rules changed, those that a Worker gets wrong. Null until known.",
  }),
});
export type Probe = z.output<typeof Probe>;
