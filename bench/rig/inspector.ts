import { EventEmitter, once } from "node:events";
import { setTimeout } from "node:timers/promises";
import WebSocket from "ws";

export interface Heap {
  /** The highest sample, in megabytes. It includes the garbage that V8 has not yet collected. */
  peak: number;
  /** The lowest sample of the last quarter, taken just after a collection. A leak would raise it. */
  floor: number;
}

const SAMPLE_EVERY = 100;

/** Samples a Worker's JavaScript heap, through workerd's inspector at `url`, for as long as `work` runs. */
export async function watchHeap<Result>(url: string, work: () => Promise<Result>): Promise<[Result, Heap]> {
  const socket = new WebSocket(url);
  const answers = new EventEmitter();
  socket.on("message", (text) => {
    const { id, result } = JSON.parse(String(text)) as { id?: number; result?: object };
    answers.emit(String(id), result);
  });
  await once(socket, "open");

  const samples: number[] = [];
  let working = true;
  async function sample(): Promise<void> {
    for (let id = 1; working; id++, await setTimeout(SAMPLE_EVERY)) {
      socket.send(JSON.stringify({ id, method: "Runtime.getHeapUsage" }));
      const [{ usedSize }] = await once(answers, String(id), { signal: AbortSignal.timeout(60_000) });
      samples.push(usedSize / 1e6);
    }
  }
  try {
    const [result] = await Promise.all([work().finally(() => (working = false)), sample()]);
    return [
      result,
      { peak: Math.max(...samples), floor: Math.min(...samples.slice(Math.floor(samples.length * 0.75))) },
    ];
  } finally {
    socket.close();
  }
}
