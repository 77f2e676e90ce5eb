import type { MailEnv } from "@shirase/core/control/mailer";
import { recordReceipts } from "@shirase/core/delivery/log/receipts";
import { checkCron } from "@shirase/core/lifecycle/alerts";
import { locateRows } from "@shirase/core/lifecycle/first-format";
import { runMove } from "@shirase/core/lifecycle/move/run-move";
import { receiveProbe } from "@shirase/core/lifecycle/probe";
import { WORK, workOf } from "@shirase/core/lifecycle/work";
import type { Control } from "@shirase/core/platform/core";
import { openTeam } from "@shirase/core/platform/core";
import { FENCE_RETRY_SECONDS, followMove, TeamFenced } from "@shirase/core/platform/fence";
import type { LogFields } from "@shirase/core/platform/log";
import { describeError } from "@shirase/core/platform/log";
import type {
  CronMessage,
  MoveMessage,
  ProbeMessage,
  QueueMessage,
  QueueName,
  ReceiptMessage,
  TeamLocation,
  TeamMessage,
  Wake,
} from "@shirase/core/platform/messages";
import { QUEUE_NAMES } from "@shirase/core/platform/messages";
import { workingIn } from "@shirase/core/platform/shares";
import { sendMessages } from "@shirase/core/platform/wakes";
import { runDatabaseCron } from "./cron.ts";

/** Messages that are handled, and then acknowledged or retried, together. */
interface Task {
  messages: Message<QueueMessage>[];
  run(): Promise<void>;
}

type Located<Body> = Message<Body & TeamLocation>;

const idsOf = (wake: Wake): Wake["id"][] => [wake.id, ...((wake.kind === "send" && wake.more) || [])];

function logFields(body: QueueMessage | undefined): LogFields {
  if (!body || !("id" in body)) return { ...body };
  const { kind, team, database, id } = body;
  return { kind, team, database, [WORK.find(({ jobs }) => kind in jobs)?.idName ?? "id"]: id };
}

/** A fence is no failure, so the messages come again without spending one of their retries. */
async function outwaitFence(control: Control, queue: QueueName, messages: Task["messages"]): Promise<void> {
  await sendMessages(
    control,
    queue,
    messages.map(({ body }) => ({ body, delaySeconds: FENCE_RETRY_SECONDS })),
  );
}

/** A throw would count as a failed invocation and hold back the queue's scaling, so a failure is a `retry` instead. */
async function settle(control: Control, queue: QueueName, { messages, run }: Task): Promise<void> {
  try {
    await run().catch((error: unknown) => {
      if (!(error instanceof TeamFenced)) throw error;
      return outwaitFence(control, queue, messages);
    });
    for (const message of messages) message.ack();
  } catch (error) {
    control.log("error", "consume.failed", { ...logFields(messages[0]?.body), error: describeError(error) });
    for (const message of messages) message.retry();
  }
}

function receiptTasks(control: Control, receipts: Located<ReceiptMessage>[]): Task[] {
  return [...Map.groupBy(receipts, ({ body }) => `${body.team} ${body.database}`).values()].map((messages) => ({
    messages,
    async run() {
      const core = openTeam(control, (messages[0] as Located<ReceiptMessage>).body);
      // A receipt can come weeks after its team has left. A wake-up call cannot be missed so: a move wakes all work.
      await followMove(core);
      await recordReceipts(
        core,
        messages.map(({ body }) => body),
      );
    },
  }));
}

function wakeTasks(control: Control, queue: QueueName, wakes: Located<Wake>[]): Task[] {
  return [...Map.groupBy(wakes, ({ body }) => body.kind)].flatMap(([kind, messages]): Task[] => {
    const work = workOf(kind);
    const job = (queue === "dead" ? work.deadLettered : work.jobs)[kind];

    return messages.map((message) => ({
      messages: [message],
      async run() {
        const { body } = message;
        if (!job) return control.log("error", "wake.dead_lettered", logFields(body));
        const [core, ids] = [openTeam(control, body), idsOf(body)];
        if ("all" in job) return job.all(core, ids);
        for (const id of ids) await job.each(core, id);
      },
    }));
  });
}

/** Sends messages of the first release on in today's form. Those whose rows are gone have nothing left to do. */
function firstFormatTasks(control: Control, queue: QueueName, old: Message<TeamMessage>[]): Task[] {
  const idOf = (body: TeamMessage): Wake["id"] => (body.kind === "receipt" ? body.batchId : body.id);
  return [...Map.groupBy(old, ({ body }) => body.kind)].map(([kind, messages]) => ({
    messages,
    async run() {
      const { table } = workOf(kind === "receipt" ? "send" : kind);
      const locations = await locateRows(
        control,
        table,
        messages.map(({ body }) => idOf(body)),
      );
      const located = messages.flatMap(({ body }) => {
        const location = locations.get(idOf(body));
        return location ? { body: { ...body, ...location } } : [];
      });
      await sendMessages(control, queue, located);
    },
  }));
}

export async function consume(control: Control, batch: MessageBatch<QueueMessage>, env: MailEnv): Promise<void> {
  const queue = QUEUE_NAMES.find((name) => batch.queue.endsWith(`-${name}`)) as QueueName;
  const {
    cron = [],
    move = [],
    watchdog = [],
    probe = [],
    old = [],
    receipts = [],
    wakes = [],
  } = Object.groupBy(batch.messages, ({ body }) => {
    if (body.kind === "cron" || body.kind === "move" || body.kind === "watchdog" || body.kind === "probe")
      return body.kind;
    if (body.team === undefined) return "old";
    return body.kind === "receipt" ? "receipts" : "wakes";
  });
  const tasks: Task[] = [
    ...(cron as Message<CronMessage>[]).map((message) => ({
      messages: [message],
      run: () => runDatabaseCron(control, message.body, env),
    })),
    ...(move as Message<MoveMessage>[]).map((message) => ({
      messages: [message],
      run: () => runMove(control, message.body.database),
    })),
    ...watchdog.map((message) => ({ messages: [message], run: () => checkCron(control, env) })),
    ...(probe as Message<ProbeMessage>[]).map((message) => ({
      messages: [message],
      run: () => receiveProbe(control, queue, message.body),
    })),
    ...firstFormatTasks(control, queue, old as Message<TeamMessage>[]),
    ...receiptTasks(control, receipts as Located<ReceiptMessage>[]),
    ...wakeTasks(workingIn(control, queue), queue, wakes as Located<Wake>[]),
  ];
  for (const task of tasks) await settle(control, queue, task);
}
