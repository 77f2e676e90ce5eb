import { z } from "zod";
import { PageQuery } from "./fields.ts";
import { To } from "./notify.ts";

export const Removal = z.strictObject({
  to: To,
  dryRun: z.boolean().optional().meta({ description: "Only count them." }),
  cursor: PageQuery.shape.cursor,
});
export type Removal = z.output<typeof Removal>;

export const Removed = z.object({
  removed: z.int().meta({ description: "The devices that this request unsubscribed, or in a dry run would." }),
  nextCursor: z.string().nullable().meta({ description: "Unless it is null, send it as `cursor` to go on." }),
});
export type Removed = z.output<typeof Removed>;
