import { LIMITS } from "@shirase/contract/limits";
import type { WholeSend } from "@shirase/contract/notify";
import { useBlocker, useSearch } from "@tanstack/react-router";
import { type ReactNode, useCallback, useState } from "react";
import { Button } from "../../components/button.tsx";
import { Checkbox, Choices, SelectField, TextField } from "../../components/fields.tsx";
import { Form, type Values } from "../../components/form.tsx";
import { LanguageField } from "../../components/language-field.tsx";
import { Card, Page } from "../../components/page.tsx";
import { Notice } from "../../components/states.tsx";
import { useApp, useAppNavigate } from "../../current-app.ts";
import { AudienceFields, countKnown, DeviceCount } from "./audience-fields.tsx";
import { ConfirmSend, type Question } from "./confirm-send.tsx";
import { DisplayFields } from "./display-fields.tsx";
import { checkDraft, readDraft } from "./draft.ts";
import { Preview } from "./preview.tsx";
import { RestraintFields } from "./restraint-fields.tsx";
import { TestSend } from "./test-send.tsx";
import { TimingField } from "./timing-field.tsx";
import { useSend } from "./use-send.ts";
import { CategoryField, LinkField, TranslationFields, WordingFields } from "./wording-fields.tsx";

const TIMINGS = { now: "Now", sendAt: "At a set time", localTime: "At each recipient's local time" };
const TTLS = { 900: "15 minutes", 3600: "1 hour", 86400: "1 day", 604800: "1 week", [LIMITS.ttl]: "4 weeks" };
const URGENCIES = { "": "Automatic", high: "High", normal: "Normal", low: "Low", "very-low": "Very low" };

function Delivery({ draft, toInbox }: { draft: WholeSend; toInbox: boolean }): ReactNode {
  const [when, setWhen] = useState("now");
  return (
    <Card title="Delivery">
      <Choices label="When" name="when" options={TIMINGS} chosen={["now"]} onChoose={setWhen} />
      {(when === "sendAt" || when === "localTime") && <TimingField name={when} />}
      <Checkbox
        label="Keep it in the inbox"
        name="inbox"
        defaultChecked={toInbox}
        hint="Users get an entry even if they have no device."
      />
      {draft.inbox && (
        <Checkbox
          label="Private"
          name="private"
          hint="The push says only that something arrived. The inbox holds the text."
        />
      )}
      <RestraintFields />
      <details>
        <summary>More options</summary>
        <div className="stack">
          <div className="pair">
            <CategoryField />
            <LanguageField commas label="Only these languages" name="onlyLocales" optional hint="Such as en, ja." />
            <SelectField
              label="Keep trying for"
              name="ttl"
              options={TTLS}
              defaultValue={LIMITS.defaultTtl}
              hint="While a device is offline."
            />
            <SelectField
              label="Urgency"
              name="urgency"
              options={URGENCIES}
              hint="Automatic is high for named users, else normal."
            />
          </div>
          <TextField
            label="Collapse key"
            name="collapseKey"
            optional
            hint="Replaces a waiting push that has the same key."
          />
          <Checkbox label="Send during quiet hours too" name="bypassQuietHours" />
        </div>
      </details>
    </Card>
  );
}

export function ComposePage(): ReactNode {
  const { app, api, canEdit } = useApp();
  const { user, inbox } = useSearch({ from: "/shell/apps/$appId/compose" });
  const navigate = useAppNavigate();
  const send = useSend();
  const [draft, setDraft] = useState<WholeSend>({ title: "", body: "", to: user ? { userIds: [user] } : undefined });
  const [question, setQuestion] = useState<Question>();
  const [testing, setTesting] = useState(false);
  const onValues = useCallback((values: Values) => setDraft(readDraft(values, user)), [user]);

  useBlocker({
    disabled: !draft.title && !draft.body,
    shouldBlockFn: () => !confirm("Leave this page? The draft is not kept."),
  });

  const isConfirmed = async (final: WholeSend): Promise<boolean> => {
    const devices = await countKnown(api, { to: final.to, onlyLocales: final.onlyLocales });
    if (final.to?.userIds?.length === 1) return true;
    const confirmed = await new Promise<boolean>((answer) => setQuestion({ draft: final, devices, answer }));
    setQuestion(undefined);
    return confirmed;
  };

  const submit = async (values: Values): Promise<void> => {
    const final = readDraft(values, user);
    checkDraft(final, app.siteUrl);
    if (!(await isConfirmed(final))) return;
    const { id, warnings } = await send(final);
    await navigate({
      to: "./notifications/$notificationId",
      params: { notificationId: id },
      state: { warnings },
      ignoreBlocker: true,
    });
  };

  if (!canEdit) {
    return (
      <Page title="Compose">
        <Notice>Viewers cannot send. An owner of the team can make you an editor.</Notice>
      </Page>
    );
  }
  return (
    <Page title="Compose">
      <div className="compose">
        <Form
          submit={draft.to?.userIds?.length === 1 ? "Send" : "Review and send"}
          secondary={<Button onClick={() => setTesting(true)}>Send a test</Button>}
          onSubmit={submit}
          onValues={onValues}
        >
          <Card title="Content">
            <WordingFields />
            <LinkField />
            <details>
              <summary>Icon and image</summary>
              <div className="pair">
                <TextField label="Icon URL" name="icon" optional inputMode="url" />
                <TextField label="Image URL" name="image" optional inputMode="url" />
              </div>
            </details>
            <DisplayFields />
            <TranslationFields />
          </Card>
          <Card title="Audience" actions={<DeviceCount audience={{ to: draft.to, onlyLocales: draft.onlyLocales }} />}>
            <AudienceFields initial={user ? { userIds: [user] } : undefined} />
          </Card>
          <Delivery draft={draft} toInbox={inbox !== undefined} />
        </Form>
        <Preview draft={draft} />
      </div>
      {question && <ConfirmSend {...question} />}
      {testing && <TestSend draft={draft} onClose={() => setTesting(false)} />}
    </Page>
  );
}
