import type { Call, Transport } from "./transport.ts";

export interface Page<Item> {
  data: Item[];
  nextCursor: string | null;
}

/** `await` it for one page, or `for await` over it for every item of every page. */
export type List<Item, First = Page<Item>> = Promise<First> & AsyncIterable<Item>;

export function list<Item, First extends Page<Item> = Page<Item>>(
  transport: Transport,
  path: string,
  call: Call,
): List<Item, First> {
  const first = transport<First>("GET", path, call);
  // The loop that hears of a failure may begin later than the failure.
  first.catch(() => {});
  return Object.assign(first, {
    async *[Symbol.asyncIterator]() {
      let page: Page<Item> = await first;
      yield* page.data;
      while (page.nextCursor !== null) {
        page = await transport<First>("GET", path, { ...call, query: { ...call.query, cursor: page.nextCursor } });
        yield* page.data;
      }
    },
  });
}
