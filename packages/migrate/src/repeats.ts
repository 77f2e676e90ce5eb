import { sha256 } from "@noble/hashes/sha2.js";

const encoder = new TextEncoder();

export interface RepeatFinder {
  /** Notes the file's next row. One with no `identity` repeats nothing. */
  add(identity: string | undefined, unsubscribed: boolean): void;
  /** Holds 1 for each row that another row of the same identity overrules. */
  overruled(): Uint8Array;
}

/**
 * Of the rows for one device the last counts, unless one says that it is unsubscribed. Sending only that row is what
 * makes a second import change nothing. It keeps 64 bits of each identity's hash, since a million endpoints are 200 MB.
 */
export function findRepeats(): RepeatFinder {
  let hashes = new BigUint64Array(1024);
  let marks = new Uint8Array(hashes.length);
  let length = 0;

  return {
    add(identity, unsubscribed) {
      if (length === hashes.length) {
        const [wider, more] = [new BigUint64Array(length * 2), new Uint8Array(length * 2)];
        wider.set(hashes);
        more.set(marks);
        [hashes, marks] = [wider, more];
      }
      if (identity !== undefined)
        hashes[length] = new DataView(sha256(encoder.encode(identity)).buffer).getBigUint64(0);
      marks[length++] = Number(unsubscribed);
    },
    overruled() {
      const rank = (a: number, b: number): number => {
        const [left, right] = [hashes[a] as bigint, hashes[b] as bigint];
        return left === right ? (marks[a] as number) - (marks[b] as number) || a - b : left < right ? -1 : 1;
      };
      const order = Uint32Array.from({ length }, (_, index) => index).sort(rank);
      const overruled = new Uint8Array(length);
      for (const [place, row] of order.entries())
        overruled[row] = Number(hashes[row] !== 0n && hashes[row] === hashes[order[place + 1] ?? -1]);
      return overruled;
    },
  };
}
