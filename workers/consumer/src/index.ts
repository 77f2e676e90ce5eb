import type { MailEnv } from "@shirase/core/control/mailer";
import type { Control, CoreEnv } from "@shirase/core/platform/core";
import { openControl, workerRuntime } from "@shirase/core/platform/core";
import type { QueueMessage } from "@shirase/core/platform/messages";
import { PLUGINS } from "@shirase/core/plugins";
import { runCron } from "./cron.ts";
import { consume } from "./queue.ts";

const open = (env: CoreEnv): Control => openControl(env, workerRuntime, PLUGINS, { type: "system" });

export default {
  queue: (batch, env) => consume(open(env), batch, env),
  scheduled: (_, env) => runCron(open(env), env),
} satisfies ExportedHandler<CoreEnv & MailEnv, QueueMessage>;
