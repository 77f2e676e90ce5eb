import type { ReactNode } from "react";
import { untilErased } from "../../api/until-erased.ts";
import { DialogButton } from "../../components/dialog.tsx";
import { useApp } from "../../current-app.ts";

export function EraseDevice({ id }: { id: string }): ReactNode {
  const { api, canEdit } = useApp();
  if (!canEdit) return null;
  return (
    <DialogButton
      label="Erase"
      opener="quiet"
      title={`Erase ${id}?`}
      submit="Erase the device"
      variant="danger"
      done="Erased"
      onSubmit={() => untilErased(() => api.post("/subscriptions/:id/erase", { params: { id } }))}
    >
      <p>
        This device is deleted, with the texts that were sent to its endpoint alone. An import will not bring it back.
        Its user stays. This cannot be undone.
      </p>
    </DialogButton>
  );
}
