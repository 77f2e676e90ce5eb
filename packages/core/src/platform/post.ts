import type { Services } from "./core.ts";
/** A Worker has six. A seventh request would wait in the runtime while its timeout runs. */
export const CONNECTIONS = 6;

export interface NoResponse {
  code: "timeout" | "network_error";
  detail?: string;
}

/**
 * One POST, under a timeout that also covers `read`. Workers have none of their own. A redirect is never followed: it
 * would carry the credentials to another host.
 */
export async function post<Result>(
  core: Services,
  url: string,
  request: Pick<RequestInit, "headers" | "body">,
  timeoutMs: number,
  read: (response: Response) => Promise<Result>,
): Promise<{ result: Result } | NoResponse> {
  const controller = new AbortController();
  // AbortSignal.timeout would leave a timer running for each of a batch's finished requests.
  const timer = setTimeout(() => controller.abort(new DOMException("No answer in time", "TimeoutError")), timeoutMs);
  try {
    return {
      result: await read(
        await core.fetch(url, { ...request, method: "POST", redirect: "manual", signal: controller.signal }),
      ),
    };
  } catch (error) {
    const { name, message } = error as Error;
    return controller.signal.aborted || name === "TimeoutError"
      ? { code: "timeout" }
      : { code: "network_error", detail: message.replaceAll(url, "…").slice(0, 200) };
  } finally {
    clearTimeout(timer);
  }
}
