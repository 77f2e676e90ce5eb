import { WebUrl } from "@shirase/contract/fields";
import { vapidSubjectProblem } from "@shirase/webpush";
import { z } from "zod";

function commaSeparated<Item extends z.ZodType<unknown, string>>(item: Item): z.ZodType<z.output<Item>[], string> {
  const split = (text: string): string[] => text.split(",").flatMap((part) => part.trim() || []);
  return z.string().transform(split).pipe(z.array(item));
}

/** Written in seconds, kept in milliseconds. */
function duration(maxSeconds: number, minSeconds = 0): z.ZodType<number, string> {
  const message = `must be a number of seconds from ${minSeconds} to ${maxSeconds}`;
  return z.coerce
    .number<string>(message)
    .min(minSeconds, message)
    .max(maxSeconds, message)
    .transform((seconds) => Math.round(seconds * 1000));
}

const Origin = WebUrl.refine(
  (text) => !URL.canParse(text) || new URL(text).href === `${new URL(text).origin}/`,
  "must be an origin, with no path",
).transform((text) => new URL(text).origin);

const MasterKey = z
  .string("is missing. Set it as a secret on both Workers")
  .min(32, "must have at least 32 characters");

const VapidSubject = z.string().superRefine((subject, context) => {
  const problem = vapidSubjectProblem(subject);
  if (problem) context.addIssue(problem);
});

const Settings = z
  .object({
    MASTER_KEY: MasterKey,
    PREVIOUS_MASTER_KEY: MasterKey.optional(),
    PUBLIC_URL: Origin,
    VAPID_SUBJECT: VapidSubject,
    EXTRA_PUSH_ORIGINS: commaSeparated(Origin).default([]),
    EXTRA_WEBHOOK_ORIGINS: commaSeparated(z.url().transform((text) => new URL(text).origin)).default([]),
    RETRY_DELAYS: commaSeparated(duration(86_400))
      .refine((delays) => delays.length === 3, "must be three numbers of seconds, such as 15,120,900")
      .prefault("15,120,900"),
    // Higher, and a batch of hanging endpoints holds an invocation for minutes.
    SEND_TIMEOUT: duration(120, 0.05).prefault("10"),
    // Lower than a busy queue's waiting time, and the sweeper adds to the backlog that it takes for a stall.
    STALL_AFTER: duration(86_400, 0.1).prefault("120"),
    EXPO_URL: Origin.prefault("https://exp.host"),
    EXPO_RECEIPT_DELAY: duration(43_200).prefault("900"),
    DATABASE_MEGABYTES: z.coerce.number<string>().positive().default(10_000),
    RETENTION_DAYS: z.coerce.number<string>().positive().max(3650).default(30),
  })
  .transform((vars) => ({
    masterKeys: [vars.MASTER_KEY, vars.PREVIOUS_MASTER_KEY].filter((key) => key !== undefined),
    publicUrl: vars.PUBLIC_URL,
    vapidSubject: vars.VAPID_SUBJECT,
    extraPushOrigins: vars.EXTRA_PUSH_ORIGINS,
    extraWebhookOrigins: vars.EXTRA_WEBHOOK_ORIGINS,
    retryDelaysMs: vars.RETRY_DELAYS,
    sendTimeoutMs: vars.SEND_TIMEOUT,
    stallAfterMs: vars.STALL_AFTER,
    expoUrl: vars.EXPO_URL,
    expoReceiptDelayMs: vars.EXPO_RECEIPT_DELAY,
    databaseBytes: vars.DATABASE_MEGABYTES * 1e6,
    retentionMs: vars.RETENTION_DAYS * 86_400_000,
  }));

export type Settings = z.output<typeof Settings>;

/** Its message names each bad setting and never quotes a value, so it is safe to show. */
export class SettingsError extends Error {}

const settingsByEnv = new WeakMap<object, Settings>();

export function readSettings(env: object): Settings {
  const known = settingsByEnv.get(env);
  if (known) return known;
  const result = Settings.safeParse(env);
  if (!result.success) {
    const problems = result.error.issues.map((issue) => `${String(issue.path[0])}: ${issue.message}`);
    throw new SettingsError(`Bad setting. ${problems.join("; ")}`);
  }
  settingsByEnv.set(env, result.data);
  return result.data;
}
