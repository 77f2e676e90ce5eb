import { wholeUserExport } from "@shirase/contract/whole-user-export";
import type { ReactNode } from "react";
import { DialogButton } from "../../components/dialog.tsx";
import { useApp } from "../../current-app.ts";
import { download } from "../migrate/download.ts";

export function ExportUser({ id }: { id: string }): ReactNode {
  const { api } = useApp();
  async function save(): Promise<void> {
    const whole = await wholeUserExport((cursor) =>
      api.get("/users/:userId/export", { params: { userId: id }, query: { cursor } }),
    );
    download(`${id}.json`, [JSON.stringify(whole, null, 2)]);
  }
  return (
    <DialogButton label="Export" title={`Export ${id}`} submit="Download" onSubmit={save}>
      <p>One JSON file with their profile, devices, reminders and inbox, and what was sent to them.</p>
    </DialogButton>
  );
}
