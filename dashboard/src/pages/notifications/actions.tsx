import type { Canceled, Notification } from "@shirase/contract/notifications";
import type { ReactNode } from "react";
import type { Variant } from "../../components/button.tsx";
import { DialogButton } from "../../components/dialog.tsx";
import { useApp } from "../../current-app.ts";
import { plural } from "../../format.ts";
import { ChangeButton } from "./change-dialog.tsx";
import { titleOf } from "./status.tsx";

interface ActionProps {
  notification: Notification;
  opener?: Variant;
}

function describeCancel({ previousStatus, counts: { sent } }: Canceled): string {
  switch (previousStatus) {
    case "scheduled":
      return "Canceled before anything went out";
    // A single send stays queued until the push service has answered.
    case "queued":
      return "It was about to go out. Whatever has not left is being stopped";
    case "sending":
      return "It had begun to go out. Whatever is left is being stopped";
    case "done":
      return `Too late: it had already ${sent > 0 ? `gone out to ${plural(sent, "device")}` : "finished"}`;
    case "canceled":
      return "It was already canceled";
  }
}

export function NotificationActions({ notification, opener }: ActionProps): ReactNode {
  const { api, canEdit } = useApp();
  const { id, status, changeable } = notification;
  if (!canEdit || status === "done" || status === "canceled") return null;
  return (
    <>
      {changeable && <ChangeButton id={id} opener={opener} />}
      <DialogButton
        label="Cancel"
        opener={opener}
        title={`Cancel “${titleOf(notification)}”?`}
        submit="Cancel the notification"
        variant="danger"
        done={describeCancel}
        onSubmit={() => api.post("/notifications/:id/cancel", { params: { id } })}
      >
        <p>Whatever has not gone out is stopped, and given back to this month's sends.</p>
      </DialogButton>
    </>
  );
}
