import type { Notification, NotificationChange } from "@shirase/contract/notifications";
import type { ReactNode } from "react";
import type { Variant } from "../../components/button.tsx";
import { DialogButton } from "../../components/dialog.tsx";
import type { Fields } from "../../components/form.tsx";
import { useApp } from "../../current-app.ts";
import { fromLocalInput, toLocalInput } from "../../format.ts";
import { TimingField } from "../compose/timing-field.tsx";
import { LinkField, WordingFields } from "../compose/wording-fields.tsx";
import { titleOf } from "./status.tsx";

interface ActionProps {
  notification: Notification;
  opener?: Variant;
}

function ChangeButton({ notification, opener }: ActionProps): ReactNode {
  const { api } = useApp();
  const { id, title, body, url, sendAt, localTime } = notification;
  const timing = localTime ? "localTime" : "sendAt";
  const time = localTime ?? (sendAt ? toLocalInput(sendAt) : "");
  const read = ({ text }: Fields): NotificationChange => ({
    title: text("title"),
    body: text("body"),
    // A link cannot be taken away, only pointed back at the site.
    url: text("url") || "/",
    [timing]: localTime ? text(timing) : fromLocalInput(text(timing)),
  });
  return (
    <DialogButton
      label="Change"
      opener={opener}
      title="Change this scheduled send"
      submit="Save"
      editing
      done="Saved"
      onSubmit={(values) => api.patch("/notifications/:id", { params: { id }, body: values.changes(read) })}
    >
      <WordingFields initial={{ title: title ?? "", body: body ?? "" }} />
      <small>If it has texts in other languages, they stay as they are.</small>
      <LinkField initial={url} />
      <TimingField name={timing} initial={time} />
    </DialogButton>
  );
}

export function NotificationActions({ notification, opener }: ActionProps): ReactNode {
  const { api, canEdit } = useApp();
  const { id, status, kind } = notification;
  if (!canEdit || status === "done" || status === "canceled") return null;
  return (
    <>
      {status === "scheduled" && kind === "send" && <ChangeButton notification={notification} opener={opener} />}
      <DialogButton
        label="Cancel"
        opener={opener}
        title={`Cancel “${titleOf(notification)}”?`}
        submit="Cancel the notification"
        variant="danger"
        done="Canceled"
        onSubmit={() => api.post("/notifications/:id/cancel", { params: { id } })}
      >
        <p>Whatever has not gone out is stopped, and given back to this month's sends.</p>
      </DialogButton>
    </>
  );
}
