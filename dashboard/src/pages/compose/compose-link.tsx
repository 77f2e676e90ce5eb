import type { Notification } from "@shirase/contract/notifications";
import { Send } from "lucide-react";
import type { ReactNode } from "react";
import { AppLink, useApp } from "../../current-app.ts";

export function ComposeLink(): ReactNode {
  if (!useApp().canEdit) return null;
  return (
    <AppLink to="./compose" className="button primary">
      <Send /> New notification
    </AppLink>
  );
}

export function DuplicateLink({ notification: { id, kind } }: { notification: Notification }): ReactNode {
  if (!useApp().canEdit || kind !== "send") return null;
  return (
    <AppLink to="./compose" search={{ duplicate: id }} className="button">
      Duplicate
    </AppLink>
  );
}
