import { type ReactNode, useEffect, useState } from "react";

const SHOWN_FOR = 5000;
const channel = new EventTarget();

/** Says that something worked. Failures stay on the page instead, where they do not vanish. */
export function toast(message: string): void {
  channel.dispatchEvent(new CustomEvent("toast", { detail: message }));
}

export function Toasts(): ReactNode {
  const [message, setMessage] = useState<string>();
  useEffect(() => {
    let timer: number | undefined;
    const show = (event: Event): void => {
      setMessage((event as CustomEvent<string>).detail);
      clearTimeout(timer);
      timer = setTimeout(() => setMessage(undefined), SHOWN_FOR);
    };
    channel.addEventListener("toast", show);
    return () => channel.removeEventListener("toast", show);
  }, []);
  return <div role="status">{message && <p className="toast">{message}</p>}</div>;
}
