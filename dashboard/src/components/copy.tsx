import { Check, Copy } from "lucide-react";
import { type ReactNode, useRef, useState } from "react";

/** Text to take elsewhere: a snippet, a key, a link. `label` names it for the copy button. */
export function CopyBlock({ label, text }: { label: string; text: string }): ReactNode {
  const ref = useRef<HTMLElement>(null);
  const [copied, setCopied] = useState(false);
  const copy = async (): Promise<void> => {
    // Selected first, so that it can be copied by hand if the browser refuses.
    if (ref.current) getSelection()?.selectAllChildren(ref.current);
    await navigator.clipboard.writeText(text);
    setCopied(true);
  };
  return (
    <div className="copy">
      <code ref={ref}>{text}</code>
      <button
        type="button"
        className="button quiet"
        aria-label={`${copied ? "Copied" : "Copy"} ${label}`}
        onClick={copy}
        onBlur={() => setCopied(false)}
      >
        {copied ? <Check /> : <Copy />}
      </button>
    </div>
  );
}
