import { ChevronRight } from "lucide-react";
import { type ReactNode, useLayoutEffect, useRef } from "react";

interface FoldProps {
  summary: ReactNode;
  /** Whether it holds something that must be seen. */
  needed: boolean;
  children: ReactNode;
}

/** Opens when it is needed, or when a folded part inside it starts open. Only the person closes it. */
export function Fold({ summary, needed, children }: FoldProps): ReactNode {
  const ref = useRef<HTMLDetailsElement>(null);
  useLayoutEffect(() => {
    if (needed || ref.current?.querySelector("details[open]")) ref.current?.setAttribute("open", "");
  }, [needed]);
  return (
    <details ref={ref} className="fold">
      <summary>
        {summary} <ChevronRight />
      </summary>
      {children}
    </details>
  );
}

type FoldedCardProps = Omit<FoldProps, "summary"> & { title: string; description: string };

export function FoldedCard({ title, description, needed, children }: FoldedCardProps): ReactNode {
  const summary = (
    <>
      <h2>{title}</h2> <small className="fold-hint">{description}</small>
    </>
  );
  return (
    <section className="card folded">
      <Fold summary={summary} needed={needed}>
        <div className="stack">{children}</div>
      </Fold>
    </section>
  );
}
