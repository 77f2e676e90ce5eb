const MAX_RETRIES = 3;
const RETRY_DELAY = 5000;

export interface Queued {
  queue: string;
  body: { kind: string; id?: string | number };
  at: number;
  attempts: number;
}

/**
 * Queues on the test's clock, with production's limits, retries and dead-lettering. Real Queues cannot be made to wait
 * fifteen minutes at once; the tests in tests/system run on those.
 */
export function createQueues(now: () => number, consume: (batch: unknown) => Promise<void>) {
  const queues = {
    waiting: [] as Queued[],
    /** Every message that was ever sent. */
    sent: [] as Queued[],
    /** While set, every send throws. */
    down: false,

    producer(queue: string) {
      async function sendBatch(messages: { body: Queued["body"]; delaySeconds?: number }[]) {
        if (queues.down) throw new Error("Queue send failed");
        if (messages.length > 100 || JSON.stringify(messages).length > 256_000)
          throw new Error("sendBatch is too large");
        for (const { body, delaySeconds = 0 } of messages) {
          if (!Number.isInteger(delaySeconds) || delaySeconds < 0 || delaySeconds > 86_400)
            throw new Error("Bad delay");
          const queued = { queue, body: structuredClone(body), at: now() + delaySeconds * 1000, attempts: 0 };
          queues.waiting.push(queued);
          queues.sent.push(queued);
        }
      }
      return { sendBatch, send: (body, options) => sendBatch([{ body, ...options }]) };
    },

    /** Hands one message to the consumer, or as many due ones as the events queue would. */
    async deliver(first: Queued) {
      const alike = ({ queue, at }: Queued) => queue === first.queue && at <= now();
      const batch = first.queue === "events" ? queues.waiting.filter(alike).slice(0, 100) : [first];
      queues.waiting = queues.waiting.filter((queued) => !batch.includes(queued));
      const retry = (queued: Queued) => {
        if (queued.attempts < MAX_RETRIES)
          queues.waiting.push({ ...queued, attempts: queued.attempts + 1, at: now() + RETRY_DELAY });
        else if (queued.queue !== "dead") queues.waiting.push({ ...queued, queue: "dead", attempts: 0, at: now() });
      };
      const messages = batch.map((queued) => ({
        body: queued.body,
        attempts: queued.attempts + 1,
        ack() {},
        retry: () => retry(queued),
      }));
      await consume({ queue: `shirase-${first.queue}`, messages });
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
