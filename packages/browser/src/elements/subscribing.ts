import type { Page } from "../page.ts";
import type { Problem, Status } from "../types.ts";

/** What the button and the prompt both draw from. */
export interface Subscribing {
  status?: Status;
  busy: boolean;
  /** Why the last click came to nothing. */
  failure?: Problem;
  run(action: () => Promise<unknown>): Promise<void>;
}

export function watchSubscribing({ shirase }: Page, signal: AbortSignal, draw: () => void): Subscribing {
  const show = (status: Status): void => {
    const { problem } = status;
    if (problem && problem.code !== subscribing.status?.problem?.code) console.warn(`Shirase: ${problem.message}`);
    if (status.state !== subscribing.status?.state) subscribing.failure = undefined;
    subscribing.status = status;
    draw();
  };
  const subscribing: Subscribing = {
    busy: false,
    async run(action) {
      if (subscribing.busy) return;
      const acting = action();
      Object.assign(subscribing, { busy: true, failure: undefined });
      draw();
      await acting.catch((error: Problem) => {
        console.warn(error);
        subscribing.failure = error;
      });
      const status = await shirase.status();
      subscribing.busy = false;
      show(status);
    },
  };
  signal.addEventListener("abort", shirase.on("change", show));
  shirase.status().then(show);
  return subscribing;
}
