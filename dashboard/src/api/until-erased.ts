import { ApiError } from "./client.ts";

/** An erasure answers 429 for as long as there is more to erase than one request can. */
export async function untilErased(erase: () => Promise<unknown>): Promise<void> {
  try {
    await erase();
  } catch (error) {
    const seconds = error instanceof ApiError && error.status === 429 && error.details.retryAfter;
    if (!seconds) throw error;
    await new Promise((resolve) => setTimeout(resolve, seconds * 1000));
    await untilErased(erase);
  }
}
