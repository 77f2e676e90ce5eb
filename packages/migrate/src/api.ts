import type { Page } from "@shirase/contract/fields";
import { LIMITS } from "@shirase/contract/limits";

/** Calls one of an app's routes, and throws an error with the API's `code` for a refusal. Each call can be repeated. */
export type Api = <Answer>(method: "GET" | "POST" | "PUT", path: string, body?: object) => Promise<Answer>;

export async function* pagesOf<Item>(api: Api, path: string): AsyncGenerator<Item[]> {
  for (let query: string | undefined = ""; query !== undefined; ) {
    const { data, nextCursor }: Page<Item> = await api("GET", `${path}?limit=${LIMITS.pageSize}${query}`);
    yield data;
    query = nextCursor === null ? undefined : `&cursor=${encodeURIComponent(nextCursor)}`;
  }
}
