import type { UseQueryResult } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { CircleAlert, CircleCheck, Info, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { ApiError } from "../api/client.ts";
import { Button } from "./button.tsx";

const NOTICE_ICONS = { info: Info, good: CircleCheck, warn: TriangleAlert, bad: CircleAlert };

interface NoticeProps {
  tone?: keyof typeof NOTICE_ICONS;
  action?: ReactNode;
  children: ReactNode;
}

export function Notice({ tone = "info", action, children }: NoticeProps): ReactNode {
  const Icon = NOTICE_ICONS[tone];
  return (
    <div className={`notice ${tone}`} role={tone === "bad" ? "alert" : "status"}>
      <Icon />
      <div>{children}</div>
      {action}
    </div>
  );
}

export function ErrorNotice({ error, retry }: { error: Error; retry?: () => void }): ReactNode {
  const refusal = error instanceof ApiError ? error : undefined;
  const upgradeUrl = refusal?.details.upgradeUrl;
  const team = (upgradeUrl && new URL(upgradeUrl).searchParams.get("team")) || undefined;
  return (
    <Notice tone="bad" action={retry && <Button onClick={retry}>Try again</Button>}>
      {error.message}{" "}
      {upgradeUrl && (
        <Link to="/plan" search={{ team }}>
          See plans
        </Link>
      )}
      {refusal?.details.requestId && refusal.status >= 500 && <small> Request {refusal.details.requestId}</small>}
    </Notice>
  );
}

export function Loading(): ReactNode {
  return (
    <div className="loading" role="status" aria-label="Loading">
      <span />
      <span />
      <span />
    </div>
  );
}

export function Empty({
  title,
  action,
  children,
}: {
  title: string;
  action?: ReactNode;
  children?: ReactNode;
}): ReactNode {
  return (
    <div className="empty">
      <strong>{title}</strong>
      {children && <p>{children}</p>}
      {action}
    </div>
  );
}

interface LoadedProps<Answer> {
  query: UseQueryResult<Answer>;
  /** For an editor: it stays, with what was typed, when its item is deleted elsewhere. */
  keep?: boolean;
  children: (answer: Answer) => ReactNode;
}

/** A query's loading and error states. A failed refresh keeps the last answer, and any form in it, on the page. */
export function Loaded<Answer>({ query, keep, children }: LoadedProps<Answer>): ReactNode {
  const gone = query.error instanceof ApiError && query.error.status === 404;
  if (gone && !(keep && query.data !== undefined)) {
    return <Empty title="Not found">It may have been deleted, or belong to another app.</Empty>;
  }
  return (
    <>
      {gone && <Notice tone="warn">It has been deleted since you opened it.</Notice>}
      {query.error && !gone && <ErrorNotice error={query.error} retry={() => void query.refetch()} />}
      {query.data === undefined ? !query.error && <Loading /> : children(query.data)}
    </>
  );
}
