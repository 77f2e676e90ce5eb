import { hasLiquid } from "@shirase/contract/content";
import type { WholeSend } from "@shirase/contract/notify";
import { type ReactNode, useState } from "react";
import { ApiError, type AppClient } from "../../api/client.ts";
import { useGet } from "../../api/queries.ts";
import { FormDialog } from "../../components/dialog.tsx";
import { TextField } from "../../components/fields.tsx";
import type { Values } from "../../components/form.tsx";
import { Time } from "../../components/page.tsx";
import { Empty, Loaded } from "../../components/states.tsx";
import { useSettled } from "../../components/use-settled.ts";
import { useApp } from "../../current-app.ts";
import { SERVICE_NAMES } from "../../format.ts";
import { contentOf } from "./draft.ts";
import { previewRequest } from "./use-rendered.ts";
import { useSend } from "./use-send.ts";

const LOOKS = 12;
const LOOK_EVERY = 500;

/** A send is accepted before a pause or a dead subscription comes to light, so the test is followed to its end. */
async function awaitOutcome(api: AppClient, id: string): Promise<string> {
  for (let look = 0; look < LOOKS; look++) {
    await new Promise((resolve) => setTimeout(resolve, LOOK_EVERY));
    // The test has gone either way, so a failed look must not invite a second one.
    const page = await api.get("/notifications/:id/deliveries", { params: { id } }).catch(() => undefined);
    const delivery = page?.data[0];
    if (delivery?.outcome === "sent") return "The push service accepted the test";
    if (delivery && delivery.outcome !== "pending") throw new Error(`The test was not delivered. ${delivery.reason}`);
  }
  return "The test has not gone out yet. Notifications shows what becomes of it";
}

/** A digest is for users and goes when it closes, so its test is the text that it would have with this send alone. */
async function contentFor(api: AppClient, draft: WholeSend, deviceId: string): Promise<ReturnType<typeof contentOf>> {
  const content = contentOf(draft);
  if (!draft.digest) return content;
  const digest = { key: "test", window: 1, actor: draft.digest.actor };
  const body = previewRequest({ ...draft, digest }, { person: deviceId, locale: "" });
  const { skipped, warnings: _warnings, url, ...rendered } = await api.post("/templates/preview", { body });
  if (skipped) throw new ApiError(400, `The test was not sent. ${skipped}`);
  // The preview does not render these two.
  const plain = (link?: string): string | undefined => (link && hasLiquid(link) ? undefined : link);
  const rest = { badge: plain(content.badge), expo: content.expo && { ...content.expo, url: plain(content.expo.url) } };
  const unset = { vars: undefined, locales: undefined, icon: undefined, image: undefined, actions: undefined };
  return { ...content, ...unset, ...rest, ...rendered, url: url ?? undefined };
}

export function TestSend({ draft, onClose }: { draft: WholeSend; onClose: () => void }): ReactNode {
  const { app, api } = useApp();
  const send = useSend();
  const storageKey = `shirase.testDevice.${app.id}`;
  const remembered = localStorage.getItem(storageKey) ?? "";
  const [typed, setTyped] = useState(remembered);
  const search = useSettled(typed.trim());
  const devices = useGet(api, "/subscriptions", { query: { status: "active", limit: 5, search }, keepPrevious: true });

  const submit = async (values: Values): Promise<string> => {
    const device = devices.data?.data.find(({ id }) => id === values.text("device"));
    if (!device) throw new ApiError(400, "Choose the device to send the test to.");
    if (!draft.title || !draft.body) throw new ApiError(400, "Go back and write the title and the message first.");
    const { id } = await send({
      ...(await contentFor(api, draft, device.id)),
      endpoint: device.endpoint,
      bypassQuietHours: true,
      bypassCaps: true,
    });
    localStorage.setItem(storageKey, device.id);
    return awaitOutcome(api, id);
  };

  return (
    <FormDialog
      title="Send a test to one device"
      submit="Send the test"
      onSubmit={submit}
      done={(outcome) => outcome}
      onClose={onClose}
    >
      <TextField
        label="Find your device"
        type="search"
        hint="By user id, device id or endpoint. The test goes out now, with its text, and not to the inbox."
        value={typed}
        onChange={(event) => setTyped(event.target.value)}
      />
      <Loaded query={devices}>
        {({ data }) => (
          <fieldset className="stack tight" aria-label="Device">
            {data.length === 0 && <Empty title="No active device found" />}
            {data.map(({ id, service, userId, createdAt }) => (
              <label key={id} className="row option">
                <input type="radio" name="device" value={id} defaultChecked={id === remembered} />
                <strong>{userId ?? id}</strong>
                <small>
                  {SERVICE_NAMES[service]}, subscribed <Time at={createdAt} />
                </small>
              </label>
            ))}
          </fieldset>
        )}
      </Loaded>
    </FormDialog>
  );
}
