// Import only types from here, so that zod stays out of the SDK. Packing writes each schema out as a plain type.
export { ApiKey, App, AppChange, CreatedKey, KeyInput } from "@shirase/contract/apps";
export { KnownNames } from "@shirase/contract/attributes";
export { CopiedSend, Draft, DraftInput, ListedDraft } from "@shirase/contract/drafts";
export { ErrorAnswer } from "@shirase/contract/error-answer";
export { EventInput, EventsAccepted, TrackedEvent } from "@shirase/contract/events";
export { Lift, VariantResult, Winner } from "@shirase/contract/experiment-results";
export { Variant } from "@shirase/contract/experiments";
export { ExportedSubscription, ExportedUser } from "@shirase/contract/exports";
export { Feed, FeedInput, FeedPoll, FeedPreview, FeedPreviewInput } from "@shirase/contract/feeds";
export { PageQuery } from "@shirase/contract/fields";
export { Filter } from "@shirase/contract/filters";
export { ImportResult } from "@shirase/contract/imports";
export {
  InboxEntry,
  InboxPage,
  InboxQuery,
  InboxTicket,
  ReadAll,
  ResourceChange,
  ResourceState,
  Unread,
} from "@shirase/contract/inbox";
export {
  Journey,
  JourneyChange,
  JourneyDeletion,
  JourneyInput,
  JourneyRun,
  JourneySummary,
  JourneyTest,
  JourneyTested,
  StepPayload,
  Steps,
} from "@shirase/contract/journeys";
export { LabelsInUse } from "@shirase/contract/labels";
export {
  Canceled,
  Counts,
  DeadLetter,
  Delivery,
  DeliveryQuery,
  Notification,
  NotificationChange,
  NotificationQuery,
  OwnDelivery,
  ReplayAll,
  Replayed,
  ReplayedAll,
  SkipReasons,
  TracedDelivery,
} from "@shirase/contract/notifications";
export {
  Accepted,
  AudienceCount,
  AudienceInput,
  CountInput,
  NotificationDetail,
  Notify,
  NotifyBatch,
  NotifyBulk,
} from "@shirase/contract/notify";
export {
  EnabledInput,
  Preview,
  PreviewInput,
  Reminder,
  ReminderInput,
  Schedule,
  ScheduleInput,
  SkipInput,
  Snoozed,
  SnoozeInput,
} from "@shirase/contract/reminders";
export { Removal, Removed } from "@shirase/contract/removals";
export { AudienceHealth, Conversions, Report, ReportQuery } from "@shirase/contract/reports";
export { CancelByKey, CanceledByKey, Cap, Digest } from "@shirase/contract/restraint";
export { AudienceSample, SampleInput, Segment, SegmentInput } from "@shirase/contract/segments";
export { DailyStats, Health, Stats } from "@shirase/contract/stats";
export {
  ListedSubscription,
  Registration,
  Subscription,
  SubscriptionEdit,
  SubscriptionImportRow,
  SubscriptionInput,
  SubscriptionQuery,
  Unsubscribe,
  VapidPublicKey,
} from "@shirase/contract/subscriptions";
export { Template, TemplateInput, TemplatePreview, TemplatePreviewInput } from "@shirase/contract/templates";
export { Obstacle, Trace, TraceItem, TraceQuery } from "@shirase/contract/trace";
export { UserExport, UserExportQuery } from "@shirase/contract/user-export";
export { User, UserImportRow, UserInput, UserQuery } from "@shirase/contract/users";
export { ImportedVapidKey, VapidKey, VapidKeyInput, VapidKeyPair } from "@shirase/contract/vapid-keys";
export { CreatedWebhook, Webhook, WebhookChange, WebhookInput, WebhookMessage } from "@shirase/contract/webhooks";
