import type { ReactNode } from "react";
import { useSite } from "../current-site.ts";
import { formatInstant, formatRelative } from "../format.ts";

interface Titled {
  title: string;
  description?: ReactNode;
  actions?: ReactNode;
  children?: ReactNode;
}

export function Page({ title, description, actions, back, children }: Titled & { back?: ReactNode }): ReactNode {
  const { name } = useSite();
  return (
    <div className="page">
      <title>{`${title} · ${name}`}</title>
      <header className="heading">
        <div>
          {back && <p className="back">{back}</p>}
          <h1 dir="auto">{title}</h1>
          {description && <p>{description}</p>}
        </div>
        {actions && <div className="row">{actions}</div>}
      </header>
      {children}
    </div>
  );
}

export function Card({ title, description, actions, children }: Titled): ReactNode {
  return (
    <section className="card">
      <header className="heading">
        <div>
          <h2>{title}</h2>
          {description && <p>{description}</p>}
        </div>
        {actions && <div className="row">{actions}</div>}
      </header>
      {children}
    </section>
  );
}

export type Tone = "neutral" | "info" | "good" | "warn" | "bad";

export function Badge({ tone = "neutral", children }: { tone?: Tone; children: ReactNode }): ReactNode {
  return <span className={`badge ${tone}`}>{children}</span>;
}

export function Labels({ labels }: { labels: string[] }): ReactNode {
  if (labels.length === 0) return <span className="muted">–</span>;
  return (
    <span className="labels">
      {labels.map((label) => (
        <Badge key={label}>{label}</Badge>
      ))}
    </span>
  );
}

export function Time({ at }: { at: string }): ReactNode {
  return (
    <time dateTime={at} title={formatInstant(at)}>
      {formatRelative(at)}
    </time>
  );
}

/** Names and values. One whose value is null or undefined is left out. */
export function Facts({ facts }: { facts: Record<string, ReactNode> }): ReactNode {
  const known = Object.entries(facts).filter(([, value]) => value !== null && value !== undefined);
  return (
    <dl className="facts">
      {known.map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}
