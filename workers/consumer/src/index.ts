import type { MailEnv } from "@shirase/core/control/mailer";
import { type CoreEnv, createCore, workerRuntime } from "@shirase/core/platform/core";
import type { QueueMessage } from "@shirase/core/platform/wakes";
import { runCron } from "./cron.ts";
import { consume } from "./queue.ts";

export default {
  queue: (batch, env) => consume(createCore(env, workerRuntime), batch),
  scheduled: (_, env) => runCron(createCore(env, workerRuntime), env),
} satisfies ExportedHandler<CoreEnv & MailEnv, QueueMessage>;
