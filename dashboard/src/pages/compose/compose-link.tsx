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
