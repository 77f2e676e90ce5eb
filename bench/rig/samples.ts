import { progress } from "./progress.ts";

/** By nearest rank, so it is always one of the samples. */
export function percentile(samples: number[], rank: number): number {
  const sample = samples.toSorted((a, b) => a - b)[Math.ceil((rank / 100) * samples.length) - 1];
  if (sample === undefined) throw new Error("Nothing was measured.");
  return sample;
}

export function median(samples: number[]): number {
  return percentile(samples, 50);
}

/** Of two contenders' samples from the same rounds. A slow spell of the machine hits both sides of one ratio. */
export function medianRatio(above: number[], below: number[]): number {
  return median(above.map((sample, round) => sample / (below[round] as number)));
}

/** In milliseconds. */
export async function timed(work: () => Promise<unknown>): Promise<number> {
  const started = performance.now();
  await work();
  return performance.now() - started;
}

/** Runs each contender once a round, in an order that turns round each time. A first round warms up and is not kept. */
export async function alternate<Name extends string>(
  rounds: number,
  contenders: Record<Name, () => Promise<number>>,
): Promise<Record<Name, number[]>> {
  const names = Object.keys(contenders) as Name[];
  const samples = Object.fromEntries(names.map((name) => [name, [] as number[]])) as Record<Name, number[]>;
  for (let round = 0; round <= rounds; round++) {
    for (const name of names.reverse()) {
      progress(round === 0 ? `warming up: ${name}` : `round ${round} of ${rounds}: ${name}`);
      const sample = await contenders[name]();
      if (round > 0) samples[name].push(sample);
    }
  }
  return samples;
}
