import type { Translation } from "@shirase/contract/content";
import type { Notification, NotificationChange } from "@shirase/contract/notifications";
import type { ReactNode } from "react";
import { useGet } from "../../api/queries.ts";
import type { Variant } from "../../components/button.tsx";
import { DialogButton } from "../../components/dialog.tsx";
import type { Fields, Values } from "../../components/form.tsx";
import { Loaded, Notice } from "../../components/states.tsx";
import { useApp } from "../../current-app.ts";
import { fromLocalInput, toLocalInput } from "../../format.ts";
import { checkTiming } from "../compose/draft.ts";
import { TimingField } from "../compose/timing-field.tsx";
import { readVariants, VariantText } from "../compose/variant-fields.tsx";
import { LinkField, readWording, TranslationFields, WordingFields } from "../compose/wording-fields.tsx";

type Translations = Record<string, Translation>;

function readChange(fields: Fields): NotificationChange {
  const { text, data } = fields;
  const { title, body, locales = {} } = readWording(fields);
  return {
    title,
    body,
    locales,
    variants: readVariants(fields, locales),
    // A link cannot be taken away, only pointed back at the site.
    url: text("url") || "/",
    ...(data.has("localTime") ? { localTime: text("localTime") } : { sendAt: fromLocalInput(text("sendAt")) }),
  };
}

/** The API replaces all translations at once, so the person's edits are laid over those that it holds now. */
function withEdits(stored: Translations, values: Values): Translations {
  const [before = {}, after = {}] = [readWording(values.untouched).locales, readWording(values).locales];
  const kept = Object.entries(stored).filter(([tag]) => tag in after || !(tag in before));
  const edited = Object.entries(after)
    .filter(([tag, { title, body }]) => title !== before[tag]?.title || body !== before[tag]?.body)
    .map(([tag, wording]) => [tag, { ...stored[tag], ...wording }]);
  return Object.fromEntries([...kept, ...edited]);
}

function ChangeFields({ id }: { id: string }): ReactNode {
  const query = useGet(useApp().api, "/notifications/:id", { params: { id }, poll: () => 10_000 });
  return (
    <Loaded query={query}>
      {({ payload, status, changeable, sendAt, localTime }) => (
        <>
          {!changeable && <Notice tone="warn">It can no longer be changed.</Notice>}
          {changeable && status !== "scheduled" && (
            <Notice tone="warn">It has gone out in some time zones. Nobody gets it a second time.</Notice>
          )}
          <WordingFields initial={payload} />
          <LinkField initial={payload?.url} />
          <TimingField
            name={localTime ? "localTime" : "sendAt"}
            initial={localTime ?? (sendAt ? toLocalInput(sendAt) : "")}
          />
          <TranslationFields initial={payload} />
          {status === "scheduled" &&
            payload?.variants?.map((variant, index) => (
              // biome-ignore lint/suspicious/noArrayIndexKey: a variant's fields are named by its place
              <VariantText key={index} index={index} initial={variant} languages={Object.keys(payload.locales ?? {})} />
            ))}
        </>
      )}
    </Loaded>
  );
}

export function ChangeButton({ id, opener }: { id: string; opener?: Variant }): ReactNode {
  const { api } = useApp();
  async function save(values: Values): Promise<Notification> {
    const body = values.changes(readChange);
    checkTiming(body);
    if (body.locales) {
      const { payload } = await api.get("/notifications/:id", { params: { id } });
      body.locales = withEdits(payload?.locales ?? {}, values);
    }
    return api.patch("/notifications/:id", { params: { id }, body });
  }
  return (
    <DialogButton
      label="Change"
      opener={opener}
      title="Change this scheduled send"
      submit="Save"
      editing
      done={({ status }) => (status === "scheduled" ? "Saved" : "Saved for those who have not had it yet")}
      onSubmit={save}
    >
      <ChangeFields id={id} />
    </DialogButton>
  );
}
