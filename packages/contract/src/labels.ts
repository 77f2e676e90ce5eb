import { z } from "zod";

/** In each list. */
export const LABELS_LISTED = 200;

export const LabelsInUse = z.object({
  tags: z.array(z.string()).meta({ description: `Of devices and users: the first ${LABELS_LISTED}, sorted.` }),
  topics: z.array(z.string()),
  categories: z.array(z.string()).meta({ description: "Of recent sends, schedules and a sample of reminders." }),
});
export type LabelsInUse = z.output<typeof LabelsInUse>;
