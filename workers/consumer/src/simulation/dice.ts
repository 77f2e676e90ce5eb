import { createHash } from "node:crypto";

/** All the chance in a run, the product's included, comes from its seed. */
export function createDice(seed: number) {
  let throws = 0;
  const random = () => createHash("md5").update(`${seed} ${throws++}`).digest().readUInt32BE() / 2 ** 32;
  const between = (low: number, high: number) => low + Math.floor(random() * (high - low + 1));
  return {
    random,
    between,
    chance: (probability: number) => random() < probability,
    pick: <Item>(items: readonly Item[]) => items[between(0, items.length - 1)],
  };
}
