import type { To } from "@shirase/contract/notify";
import type { Removed } from "@shirase/contract/removals";
import { type ReactNode, useState } from "react";
import { Button } from "../../components/button.tsx";
import { Dialog } from "../../components/dialog.tsx";
import { Form, type Values } from "../../components/form.tsx";
import { useApp } from "../../current-app.ts";
import { plural } from "../../format.ts";
import { AudienceFields, describeTo, readTo } from "../compose/audience-fields.tsx";

function RemoveDialog({ initial, onClose }: { initial: To; onClose: () => void }): ReactNode {
  const { api } = useApp();
  const [to, setTo] = useState(initial);
  const [devices, setDevices] = useState<number>();

  async function count(values: Values): Promise<void> {
    const chosen = readTo(values, to) ?? {};
    const { removed } = await api.post("/subscriptions/remove", { body: { to: chosen, dryRun: true } });
    setTo(chosen);
    setDevices(removed);
  }

  async function remove(): Promise<number> {
    let [total, cursor] = [0, undefined as string | undefined];
    do {
      const step: Removed = await api.post("/subscriptions/remove", { body: { to, cursor } });
      total += step.removed;
      cursor = step.nextCursor ?? undefined;
    } while (cursor);
    return total;
  }

  const back = <Button onClick={() => setDevices(undefined)}>Change the filter</Button>;
  return (
    <Dialog title="Remove many subscribers" onClose={onClose}>
      {devices === undefined && (
        <Form submit="Count them" onSubmit={count} secondary={<Button onClick={onClose}>Go back</Button>}>
          <AudienceFields initial={to} label="Choose by" everyone={false} />
        </Form>
      )}
      {devices !== undefined && (
        <p role="status">
          {describeTo(to)}. This matches {plural(devices, "active device")}.
        </p>
      )}
      {devices === 0 && <div className="row buttons">{back}</div>}
      {Boolean(devices) && (
        <Form
          submit={`Remove ${plural(devices ?? 0, "device")}`}
          variant="danger"
          onSubmit={remove}
          done={(removed) => `Removed ${plural(removed, "device")}`}
          onSuccess={onClose}
          secondary={back}
        >
          <p>They get no more notifications unless they subscribe again. This cannot be undone.</p>
        </Form>
      )}
    </Dialog>
  );
}

/** It starts from the list's tag or topic. */
export function RemoveMany({ tag, topic }: { tag?: string; topic?: string }): ReactNode {
  const [open, setOpen] = useState(false);
  if (!useApp().canEdit) return null;
  const initial = topic && !tag ? { topics: [topic] } : { tags: tag ? { any: [tag] } : {} };
  return (
    <>
      <Button onClick={() => setOpen(true)}>Remove many</Button>
      {open && <RemoveDialog initial={initial} onClose={() => setOpen(false)} />}
    </>
  );
}
