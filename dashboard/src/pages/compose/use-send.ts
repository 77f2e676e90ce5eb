import type { Accepted, Notify } from "@shirase/contract/notify";
import { useIdempotent } from "../../api/use-idempotent.ts";
import { useApp } from "../../current-app.ts";

export function useSend(): (draft: Notify) => Promise<Accepted> {
  const { api } = useApp();
  return useIdempotent<Notify, Accepted>((request) => api.post("/notify", request));
}
