import config from "../../workers/consumer/wrangler.toml?raw";
import type { Limits } from "./limits.ts";

/** Queues adds about this much to each message. */
const METADATA_BYTES = 100;

export interface Queued {
  queue: string;
  body: { kind: string; id?: string | number };
  at: number;
  attempts: number;
}

/** A number from the queue's own block in the consumer's configuration. */
export function queueOption(queue: string, option: string): number {
  const blocks = config.split("[[queues.consumers]]").slice(1);
  const block = blocks.find((text) => new RegExp(`^queue = ".*-${queue}"`, "m").test(text));
  return Number(new RegExp(`^${option} = (\\d+)`, "m").exec(block)[1]);
}

/**
 * Queues on the test's clock, with the configured batches, retries and dead-lettering. Real Queues cannot be made to
 * wait fifteen minutes at once; the tests in tests/system run on those.
 */
export function createQueues(now: () => number, limits: Limits, consume: (batch: unknown) => Promise<void>) {
  function retry(queued: Queued) {
    const { queue, attempts } = queued;
    if (attempts < queueOption(queue, "max_retries"))
      queues.waiting.push({ ...queued, attempts: attempts + 1, at: now() + queueOption(queue, "retry_delay") * 1000 });
    else if (queue !== "dead") queues.waiting.push({ ...queued, queue: "dead", attempts: 0, at: now() });
  }

  const queues = {
    waiting: [] as Queued[],
    /** Every message that was ever sent. */
    sent: [] as Queued[],
    /** While set, every send throws. */
    down: false,
    /** What becomes of a message that was sent. Replace it to lose, repeat or delay some. */
    carry: (queued: Queued) => [queued],

    producer(queue: string) {
      async function sendBatch(messages: { body: Queued["body"]; delaySeconds?: number }[]) {
        if (queues.down) throw new Error("Queue send failed");
        let bytes = 0;
        for (const { body, delaySeconds = 0 } of messages) {
          const size = JSON.stringify(body).length + METADATA_BYTES;
          bytes += size;
          limits.use("messageBytes", size);
          limits.use("delaySeconds", Number.isInteger(delaySeconds) && delaySeconds >= 0 ? delaySeconds : Infinity);
          const queued = { queue, body: structuredClone(body), at: now() + delaySeconds * 1000, attempts: 0 };
          queues.waiting.push(...queues.carry(queued));
          queues.sent.push(queued);
        }
        limits.use("sendBatchMessages", messages.length);
        limits.use("sendBatchBytes", bytes);
      }
      return {
        sendBatch: (messages) => limits.call("queue", () => sendBatch(messages)),
        send: (body, options) => limits.call("queue", () => sendBatch([{ body, ...options }])),
      };
    },

    /** Hands the message to the consumer, with as many other due ones as its queue would. */
    async deliver(first: Queued) {
      const others = queues.waiting.filter((each) => each !== first && each.queue === first.queue && each.at <= now());
      const batch = [first, ...others].slice(0, queueOption(first.queue, "max_batch_size"));
      queues.waiting = queues.waiting.filter((queued) => !batch.includes(queued));
      const retried = new Set<Queued>();
      const messages = batch.map((queued) => ({
        body: queued.body,
        attempts: queued.attempts + 1,
        ack() {},
        retry: () => void retried.add(queued),
      }));
      try {
        await limits.invoke(`queue ${first.queue}`, () => consume({ queue: `shirase-${first.queue}`, messages }));
      } catch (error) {
        batch.forEach(retry);
        throw error;
      }
      retried.forEach(retry);
    },

    /** Delivers the oldest message that is due. False if none is. */
    async step() {
      const next = queues.waiting.find(({ at }) => at <= now());
      if (next) await queues.deliver(next);
      return next !== undefined;
    },
  };
  return queues;
}
