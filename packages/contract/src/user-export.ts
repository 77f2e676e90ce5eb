import { z } from "zod";
import { TrackedEvent } from "./events.ts";
import { ExportedUser } from "./exports.ts";
import { PageQuery, Timestamp } from "./fields.ts";
import { JourneyRun } from "./journeys.ts";
import { TracedDelivery } from "./notifications.ts";
import { Subscription } from "./subscriptions.ts";
import { User } from "./users.ts";

const Text = z
  .record(z.string(), z.unknown())
  .meta({ description: "Title, body, URLs and data, without translations." });
const excepted = z.boolean().meta({ description: "Whether it names them in `exceptUserIds`." });

export const UserExportQuery = PageQuery.pick({ cursor: true });
export type UserExportQuery = z.output<typeof UserExportQuery>;

/** All that is held on one user, but for their devices' secrets. */
export const UserExport = z.object({
  user: User.extend(ExportedUser.pick({ deviceLocale: true }).shape),
  subscriptions: z.array(Subscription),
  reminders: ExportedUser.shape.reminders,
  inbox: z.array(
    z.object({
      id: z.string(),
      notificationId: z.string(),
      content: Text,
      category: z.string().nullable(),
      resources: z.array(z.string()),
      archived: z.boolean(),
      createdAt: Timestamp,
      readAt: Timestamp.nullable(),
    }),
  ),
  deliveries: z.array(TracedDelivery),
  notifications: z
    .array(z.object({ id: z.string(), excepted, contents: z.array(Text), createdAt: Timestamp }))
    .meta({ description: "The sends that name them or went to their devices, with what each says to them." }),
  schedules: z.array(z.object({ label: z.string(), excepted })),
  events: z.array(TrackedEvent),
  feeds: z.array(z.object({ label: z.string() })).meta({ description: "Those whose `to` names them." }),
  journeys: z.array(
    JourneyRun.extend({ trigger: z.unknown().optional().meta({ description: "The event that began it." }) }),
  ),
  eventKeys: z.array(z.object({ eventKey: z.string(), notificationId: z.string(), createdAt: Timestamp })),
  cappedPushes: z.array(z.object({ sentAt: Timestamp })).meta({ description: "Those counted toward frequency caps." }),
  replaceKeys: z.array(z.object({ replaceKey: z.string(), notificationId: z.string() })),
  digestItems: z.array(
    z.object({
      digestId: z.string(),
      notificationId: z.string(),
      key: z.string(),
      actor: z.string().nullable(),
      content: Text,
      closesAt: Timestamp.nullable(),
    }),
  ),
  resourceRules: z.array(z.object({ resource: z.string(), revoked: z.boolean() })),
  webhookMessages: z.array(z.object({ id: z.string(), type: z.string(), data: z.unknown(), createdAt: Timestamp })),
  nextCursor: z
    .string()
    .nullable()
    .meta({ description: "Unless it is null, send it as `cursor` for the lists' rest." }),
});
export type UserExport = z.output<typeof UserExport>;
