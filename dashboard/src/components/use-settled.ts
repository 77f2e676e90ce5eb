import { useEffect, useState } from "react";

export const TYPING_PAUSE = 250;

/** The text once it has stopped changing, so that not every keystroke becomes a request. */
export function useSettled(text: string, pause = TYPING_PAUSE): string {
  const [settled, setSettled] = useState(text);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(text), pause);
    return () => clearTimeout(timer);
  }, [text, pause]);
  return settled;
}
