import type { Accepted, Notify } from "@shirase/contract/notify";
import { useRef } from "react";
import { useApp } from "../../current-app.ts";

/** The same draft keeps its `Idempotency-Key`, so a second click, or a retry after a lost answer, sends nothing new. */
export function useSend(): (draft: Notify) => Promise<Accepted> {
  const { api } = useApp();
  const last = useRef({ body: "", key: "" });
  return (draft) => {
    const body = JSON.stringify(draft);
    if (body !== last.current.body) last.current = { body, key: crypto.randomUUID() };
    return api.post("/notify", { body: draft, headers: { "idempotency-key": last.current.key } });
  };
}
