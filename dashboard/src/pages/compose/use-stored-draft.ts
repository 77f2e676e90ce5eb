import { useMutation } from "@tanstack/react-query";
import { useRef } from "react";
import { ApiError } from "../../api/client.ts";
import { toast } from "../../components/toast.tsx";
import { useApp, useAppNavigate } from "../../current-app.ts";
import type { Unfinished } from "./draft.ts";

export interface Stored {
  label: string;
  revision: number;
}

export interface StoredDraft {
  save(send: Unfinished, onSaved: () => void): void;
  /** For once it has been sent. A draft that stays behind is no reason to report the send as failed. */
  discard(): Promise<void>;
  saving: boolean;
  error: Error | null;
}

const fresh = (): Stored => ({ label: crypto.randomUUID(), revision: 0 });

/** `onSave` is told the label before it goes into the address. */
export function useStoredDraft(opened: Stored | undefined, onSave: (label: string) => void): StoredDraft {
  const { api } = useApp();
  const navigate = useAppNavigate();
  const stored = useRef(opened);

  async function put(send: Unfinished): Promise<void> {
    // The label is kept from before the request, so a repeat after a lost response makes no second draft.
    stored.current ??= fresh();
    const { label, revision } = stored.current;
    onSave(label);
    const saved = await api.put("/drafts/:label", { params: { label }, body: { send, revision } });
    stored.current = { label, revision: saved.revision };
    await navigate({
      to: "./compose",
      search: { draft: label },
      replace: true,
      ignoreBlocker: true,
      resetScroll: false,
    });
  }

  const { mutate, isPending, error } = useMutation({
    async mutationFn(send: Unfinished) {
      try {
        await put(send);
        toast("The draft is saved");
      } catch (refusal) {
        if (!(refusal instanceof ApiError && refusal.status === 409)) throw refusal;
        stored.current = undefined;
        await put(send);
        toast("The draft had been changed elsewhere, so yours is saved as a second one");
      }
    },
  });

  return {
    save: (send, onSaved) => mutate(send, { onSuccess: onSaved }),
    async discard() {
      const label = stored.current?.label;
      if (label)
        await api.delete("/drafts/:label", { params: { label } }).catch(() => toast("The draft could not be deleted"));
    },
    saving: isPending,
    error,
  };
}
