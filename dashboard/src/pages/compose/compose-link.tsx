import { Send } from "lucide-react";
import type { ReactNode } from "react";
import { AppLink, useApp } from "../../current-app.tsx";

export function ComposeLink(): ReactNode {
  if (!useApp().canEdit) return null;
  return (
    <AppLink to="/compose" className="button primary">
      <Send /> New notification
    </AppLink>
  );
}
