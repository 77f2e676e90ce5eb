import { describeDuration } from "@shirase/contract/durations";
import type { NotificationDetail } from "@shirase/contract/notify";
import type { ReactNode } from "react";
import { DialogButton } from "../../components/dialog.tsx";
import { Card, Facts } from "../../components/page.tsx";
import { useApp } from "../../current-app.ts";
import { formatNumber, plural } from "../../format.ts";

function CancelByKey({ replaceKey }: { replaceKey: string }): ReactNode {
  const { api } = useApp();
  async function cancel(): Promise<number> {
    const { canceled, more } = await api.post("/notifications/cancel", { body: { replaceKey } });
    return more ? canceled + (await cancel()) : canceled;
  }
  return (
    <DialogButton
      label="Cancel all with this key"
      title={`Cancel everything under “${replaceKey}”?`}
      submit="Cancel them all"
      variant="danger"
      onSubmit={cancel}
      done={(users) => (users > 0 ? `Canceled for ${plural(users, "user")}` : "Nothing was waiting under this key")}
    >
      <p>Every send with this key that still waits is stopped, for all users. Inbox entries stay.</p>
    </DialogButton>
  );
}

function describeActors({ actors, actorCount }: NonNullable<NotificationDetail["collected"]>): string {
  const more = actorCount - actors.length;
  return actors.join(", ") + (more > 0 ? ` and ${formatNumber(more)} more` : "");
}

/** Shown for a send that replaces others, goes into a digest, is one, or ignores the caps. */
export function Restraint({ notification: { payload, collected } }: { notification: NotificationDetail }): ReactNode {
  const { canEdit } = useApp();
  const { replaceKey, digest, bypassCaps } = payload ?? {};
  if (!(replaceKey || digest || bypassCaps)) return null;
  return (
    <Card title="Fewer pushes" actions={canEdit && replaceKey && <CancelByKey replaceKey={replaceKey} />}>
      <Facts
        facts={{
          "Replace key": replaceKey && <code>{replaceKey}</code>,
          "Digest key": digest && <code>{digest.key}</code>,
          "Collects for":
            digest && describeDuration(digest.window) + (digest.leading ? "; the first goes at once" : ""),
          "Digest of": collected && plural(collected.count, "send"),
          From: collected ? describeActors(collected) || null : digest?.actor,
          "Frequency caps": bypassCaps ? "Ignored" : null,
        }}
      />
    </Card>
  );
}
