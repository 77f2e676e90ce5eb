import type { Api } from "@shirase/migrate/api";
import { useBlocker } from "@tanstack/react-router";
import { useEffect, useRef, useState } from "react";
import { type ApiError, fetchJson } from "../../api/client.ts";
import { useApp } from "../../current-app.ts";

interface Transfer<Progress> {
  /** Undefined while nothing runs. */
  progress: Progress | undefined;
  /** Gives undefined if it was stopped. */
  run<Result>(
    work: (api: Api, report: (progress: Progress) => void, signal: AbortSignal) => Promise<Result>,
  ): Promise<Result | undefined>;
  stop(): void;
}

/** Long work that this tab does itself, so leaving the page asks first and then ends it. */
export function useTransfer<Progress>(): Transfer<Progress> {
  const { api } = useApp();
  const [progress, setProgress] = useState<Progress>();
  const running = useRef<AbortController>(undefined);
  const stop = (): void => running.current?.abort();
  useEffect(() => () => running.current?.abort(), []);
  useBlocker({
    disabled: progress === undefined,
    shouldBlockFn: () => !confirm("Leaving this page stops the transfer. Leave anyway?"),
  });

  return {
    progress,
    stop,
    async run(work) {
      stop();
      const controller = new AbortController();
      const { signal } = controller;
      running.current = controller;
      const call: Api = (method, path, body) => {
        signal.throwIfAborted();
        return fetchJson<never>(method, api.prefix + path, { body }).catch((error: ApiError) => {
          throw Object.assign(error, { code: error.details.code });
        });
      };
      try {
        return await work(call, setProgress, signal);
      } catch (error) {
        if (!signal.aborted) throw error;
      } finally {
        if (running.current === controller) setProgress(undefined);
      }
    },
  };
}
