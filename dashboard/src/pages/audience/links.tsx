import type { ReactNode } from "react";
import { AppLink } from "../../current-app.ts";

export function DeviceLink({ id }: { id: string }): ReactNode {
  return (
    <AppLink to="./trace" search={{ q: id }}>
      <code className="whole">{id}</code>
    </AppLink>
  );
}

/** The id travels in the query, since it is the customer's own text and may hold anything. */
export function UserLink({ id }: { id: string | null }): ReactNode {
  if (id === null) return <span className="muted">Anonymous</span>;
  return (
    <AppLink to="./users/profile" search={{ id }} className="user-id">
      {id}
    </AppLink>
  );
}
