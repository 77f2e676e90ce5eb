import type { Assumptions } from "../../rig/assumptions.ts";
import type { Clock } from "./clock.ts";

/** A `[[queues.consumers]]` block of wrangler.toml. */
export interface ConsumerConfig {
  queue: string;
  max_batch_size: number;
  max_concurrency: number;
}

export interface ModelQueue {
  sendBatch(messages: MessageSendRequest[]): Promise<void>;
  mostConsumers: number;
}

/**
 * First come, first served. It starts with one consumer and thinks again only when a batch ends: it then adds consumers
 * for the messages that wait, and drops those that have nothing to do.
 */
export function modelQueue(
  config: ConsumerConfig,
  clock: Clock,
  assumed: Assumptions,
  consume: (bodies: unknown[]) => Promise<void>,
): ModelQueue {
  const waiting: unknown[] = [];
  let [consumers, running] = [1, 0];

  function rescale(): void {
    const kept = Math.min(consumers, running + Math.max(1, waiting.length));
    const wanted = Math.ceil(waiting.length / assumed.backlogPerConsumer);
    const reachable = consumers + Math.min(consumers, assumed.addedPerBatch);
    consumers = Math.min(config.max_concurrency, Math.max(kept, Math.min(wanted, reachable)));
  }

  async function deliver(bodies: unknown[]): Promise<void> {
    queue.mostConsumers = Math.max(queue.mostConsumers, ++running);
    await clock.wait(assumed.queueDelivery);
    await consume(bodies);
    running--;
    rescale();
    dispatch();
  }

  function dispatch(): void {
    while (running < consumers && waiting.length > 0) void deliver(waiting.splice(0, config.max_batch_size));
  }

  const queue: ModelQueue = {
    mostConsumers: 0,
    async sendBatch(messages) {
      await clock.wait(assumed.queueSend);
      for (const { body, delaySeconds = 0 } of messages) {
        clock.after(delaySeconds * 1000, () => {
          waiting.push(body);
          dispatch();
        });
      }
    },
  };
  return queue;
}
