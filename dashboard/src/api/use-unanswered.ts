import { useRef } from "react";
import { ApiError } from "./client.ts";

interface Unanswered {
  /** Whether a save under this label may have been done. What the server has under it is then the person's own. */
  has(label: string): boolean;
  watch<Result>(label: string, saving: Promise<Result>): Promise<Result>;
}

/** Remembers the label of a save whose response was lost. A refused save stored nothing, and so claims no label. */
export function useUnanswered(): Unanswered {
  const last = useRef<string>(undefined);
  return {
    has: (label) => label === last.current,
    async watch(label, saving) {
      try {
        const saved = await saving;
        last.current = undefined;
        return saved;
      } catch (error) {
        if (!(error instanceof ApiError) || error.status === 0 || error.status >= 500) last.current = label;
        throw error;
      }
    },
  };
}
