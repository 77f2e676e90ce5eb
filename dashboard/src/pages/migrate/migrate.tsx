import type { ReactNode } from "react";
import { Page } from "../../components/page.tsx";
import { useApp } from "../../current-app.ts";
import { ExportCard } from "./export.tsx";
import { ImportCard } from "./import.tsx";
import { VapidKeysCard } from "./vapid-keys.tsx";

export function MigratePage(): ReactNode {
  const { app, canEdit } = useApp();
  return (
    <Page key={app.id} title="Import and export" description="Move in or out, with nobody asked to subscribe again.">
      <VapidKeysCard />
      {canEdit && <ImportCard />}
      {canEdit && <ExportCard />}
    </Page>
  );
}
