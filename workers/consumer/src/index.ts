import type { MailEnv } from "@shirase/core/control/mailer";
import type { CoreEnv } from "@shirase/core/platform/core";
import { openControl, workerRuntime } from "@shirase/core/platform/core";
import type { QueueMessage } from "@shirase/core/platform/messages";
import { PLUGINS } from "@shirase/core/plugins";
import { runCron } from "./cron.ts";
import { consume } from "./queue.ts";

export { InboxHub } from "@shirase/core/features/inbox/socket-hub";

const SYSTEM = { type: "system" } as const;

export default {
  async queue(batch, env, context) {
    const detached = Promise.withResolvers<void>();
    // Returning acknowledges every message, so work may go on in the background only if it is all there is.
    const detach = batch.messages.length === 1 ? detached.resolve : workerRuntime.detach;
    const work = consume(openControl(env, { ...workerRuntime, detach }, PLUGINS, SYSTEM), batch, env);
    context.waitUntil(work);
    await Promise.race([work, detached.promise]);
  },
  scheduled: (_, env) => runCron(openControl(env, workerRuntime, PLUGINS, SYSTEM), env),
} satisfies ExportedHandler<CoreEnv & MailEnv, QueueMessage>;
