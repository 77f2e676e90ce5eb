import type { AppChange } from "@shirase/contract/apps";
import type { PayloadFormat } from "@shirase/contract/subscriptions";
import { type ReactNode, useState } from "react";
import { DeleteCard } from "../../components/delete-card.tsx";
import { Checkbox, SelectField, TextArea, TextField, ZoneField } from "../../components/fields.tsx";
import { type Fields, Form } from "../../components/form.tsx";
import { Card, Page } from "../../components/page.tsx";
import { useApp } from "../../current-app.ts";
import { readWording, TranslationFields, WordingFields } from "../compose/wording-fields.tsx";
import { AppFields, readAppFields, withScheme } from "../first-run/app-fields.tsx";
import { Caps } from "./caps.tsx";
import { ExpoToken } from "./expo-token.tsx";
import { IdentitySecret } from "./identity-secret.tsx";
import { MeasuringFields, readMeasuring } from "./measuring.tsx";

interface SectionProps {
  title: string;
  read: (fields: Fields) => AppChange;
  children: ReactNode;
}

function Section({ title, read, children }: SectionProps): ReactNode {
  const { api, canEdit } = useApp();
  return (
    <Card title={title}>
      <Form
        submit="Save"
        variant="plain"
        done="Saved"
        readOnly={!canEdit}
        onSubmit={(values) => api.patch("", { body: values.changes(read) })}
        editing
      >
        {children}
      </Form>
    </Card>
  );
}

function Site(): ReactNode {
  const { app } = useApp();
  const read = (values: Fields): AppChange => ({
    ...readAppFields(values),
    allowedOrigins: values
      .text("allowedOrigins")
      .split(/[\s,]+/)
      .filter(Boolean)
      .map(withScheme),
    timezone: values.text("timezone"),
  });
  return (
    <Section title="Site" read={read}>
      <AppFields app={app} />
      <TextArea
        label="Allowed origins"
        name="allowedOrigins"
        optional
        defaultValue={app.allowedOrigins.join("\n")}
        hint="One on each line, and https://*.example.com for all subdomains. Only their pages may use the public key. Left empty, any page may."
      />
      <ZoneField
        label="Time zone"
        name="timezone"
        defaultValue={app.timezone}
        hint="For people whose own zone is unknown."
      />
    </Section>
  );
}

const FORMATS: Record<PayloadFormat, string> = {
  declarative: "Declarative Web Push",
  flat: "title, body and url at the top level",
  onesignal: "OneSignal's payload",
};

function Defaults(): ReactNode {
  const { defaultIcon, defaultBadge, defaultFormat } = useApp().app;
  const read = ({ text, optional }: Fields): AppChange => ({
    defaultIcon: optional("defaultIcon") ?? null,
    defaultBadge: optional("defaultBadge") ?? null,
    defaultFormat: text("defaultFormat") as PayloadFormat,
  });
  return (
    <Section title="Defaults" read={read}>
      <TextField
        label="Icon URL"
        name="defaultIcon"
        optional
        inputMode="url"
        defaultValue={defaultIcon ?? ""}
        hint="For pushes that name no icon. An https URL, or a path on your site."
      />
      <TextField
        label="Badge URL"
        name="defaultBadge"
        optional
        inputMode="url"
        defaultValue={defaultBadge ?? ""}
        hint="The small one-colour picture in Android's status bar."
      />
      <SelectField
        label="Payload format"
        name="defaultFormat"
        options={FORMATS}
        defaultValue={defaultFormat}
        hint="What your own service worker reads, on devices that register without the snippet from now on."
      />
    </Section>
  );
}

function Delivery(): ReactNode {
  const { app } = useApp();
  const read = ({ checked }: Fields): AppChange => ({
    trackClicks: checked("trackClicks"),
    trackDisplays: checked("trackDisplays"),
    retireFailing: checked("retireFailing"),
  });
  return (
    <Section title="Delivery" read={read}>
      <Checkbox label="Count clicks" name="trackClicks" defaultChecked={app.trackClicks} />
      <Checkbox
        label="Count when a notification is shown"
        name="trackDisplays"
        defaultChecked={app.trackDisplays}
        hint="Every push then makes one more request."
      />
      <Checkbox
        label="Retire devices that keep failing"
        name="retireFailing"
        defaultChecked={app.retireFailing}
        hint="After three notifications in a row. A push service's outage never counts."
      />
    </Section>
  );
}

function Events(): ReactNode {
  const { publicEvents } = useApp().app;
  return (
    <Section title="Events" read={({ list }) => ({ publicEvents: list("publicEvents", publicEvents) })}>
      <TextField
        label="Events that pages may raise"
        name="publicEvents"
        optional
        defaultValue={publicEvents.join(", ")}
        hint="Separated by commas. A visitor can fake any of these, so let your server report what matters, such as purchases."
      />
    </Section>
  );
}

function Inbox(): ReactNode {
  const { inboxRetentionDays, privateWording } = useApp().app;
  const [worded, setWorded] = useState(privateWording !== null);
  const read = (values: Fields): AppChange => ({
    inboxRetentionDays: Number(values.text("inboxRetentionDays")),
    privateWording: values.checked("worded") ? readWording(values, "privateWording.") : null,
  });
  return (
    <Section title="Inbox" read={read}>
      <TextField
        label="Days to keep entries"
        name="inboxRetentionDays"
        type="number"
        min={1}
        defaultValue={inboxRetentionDays}
        hint="Older entries are deleted."
      />
      <Checkbox
        label="Word private pushes myself"
        name="worded"
        defaultChecked={privateWording !== null}
        onChange={(event) => setWorded(event.target.checked)}
        hint="A private push says only that something arrived. The built-in wording is in the device's language."
      />
      {worded && <WordingFields at="privateWording." initial={privateWording} />}
      {worded && <TranslationFields at="privateWording." initial={privateWording} />}
    </Section>
  );
}

function DeleteApp(): ReactNode {
  const { app, api } = useApp();
  return (
    <DeleteCard
      kind="app"
      name={app.name}
      description="With its subscribers, users, keys and history."
      warning="This cannot be undone. Everyone would have to subscribe again."
      onDelete={() => api.delete("")}
    />
  );
}

export function SettingsPage(): ReactNode {
  const { app, canEdit, isOwner } = useApp();
  return (
    <Page
      title="Settings"
      description={
        <>
          App id <code>{app.id}</code>
        </>
      }
    >
      <div className="stack narrow">
        <Site />
        <Defaults />
        <Delivery />
        <Caps />
        <Events />
        <Section title="Conversions and UTM tags" read={readMeasuring}>
          <MeasuringFields />
        </Section>
        <Inbox />
        {canEdit && <IdentitySecret />}
        {canEdit && <ExpoToken />}
        {isOwner && <DeleteApp />}
      </div>
    </Page>
  );
}
