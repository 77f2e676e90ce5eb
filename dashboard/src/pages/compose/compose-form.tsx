import { hasLiquid } from "@shirase/contract/content";
import type { WholeSend } from "@shirase/contract/notify";
import type { TemplatePayload } from "@shirase/contract/templates";
import { useBlocker } from "@tanstack/react-router";
import { type ReactNode, useCallback, useState } from "react";
import { Button } from "../../components/button.tsx";
import { Checkbox } from "../../components/fields.tsx";
import { FoldedCard } from "../../components/fold.tsx";
import { Form, type Values } from "../../components/form.tsx";
import { Card } from "../../components/page.tsx";
import { ErrorNotice, Notice } from "../../components/states.tsx";
import { useApp, useAppNavigate } from "../../current-app.ts";
import { AudienceFields, countKnown, DeviceCount } from "./audience-fields.tsx";
import { CarriedFields, unshownFields } from "./carried-fields.tsx";
import { ConfirmSend, type Question } from "./confirm-send.tsx";
import { AppearanceFields, MessageFields } from "./content-fields.tsx";
import { DeliveryFields } from "./delivery-fields.tsx";
import { audienceOf, checkDraft, isLiquid, readDraft, type Unfinished } from "./draft.ts";
import { Preview } from "./preview.tsx";
import { UseTemplate } from "./starting-points.tsx";
import { TestSend } from "./test-send.tsx";
import { useSend } from "./use-send.ts";
import type { StoredDraft } from "./use-stored-draft.ts";
import { LiquidHint, VarsField } from "./vars-field.tsx";

function hasStrayBraces(draft: WholeSend): boolean {
  return !isLiquid(draft) && hasLiquid(`${draft.title} ${draft.body} ${draft.url}`);
}

function Appearance({ draft, initial }: { draft: WholeSend; initial: Unfinished }): ReactNode {
  return (
    <FoldedCard
      title="Appearance"
      description="Personal text, pictures, buttons, languages"
      needed={initial.vars !== undefined || hasStrayBraces(draft)}
    >
      <Checkbox
        label="Personalise it"
        name="liquid"
        defaultChecked={initial.vars !== undefined}
        hint={<LiquidHint />}
      />
      {draft.vars !== undefined && (
        <VarsField
          label="Variables"
          name="vars"
          initial={initial.vars}
          hint="The same for everyone. The text reads them as vars.discount."
        />
      )}
      <AppearanceFields initial={initial} />
    </FoldedCard>
  );
}

interface ComposeFormProps {
  initial: Unfinished;
  /** Whether the server holds `initial` as a draft. */
  isStored: boolean;
  stored: StoredDraft;
  onTemplate: (payload: TemplatePayload, draft: WholeSend) => void;
}

export function ComposeForm({ initial, isStored, stored, onTemplate }: ComposeFormProps): ReactNode {
  const { app, api } = useApp();
  const navigate = useAppNavigate();
  const send = useSend();
  const [read, setRead] = useState<WholeSend>({ title: "", body: "", ...initial });
  const [carried, setCarried] = useState<Unfinished>();
  const [saved, setSaved] = useState<string>();
  const [question, setQuestion] = useState<Question>();
  const [testing, setTesting] = useState(false);
  const draft = { ...carried, ...read };

  const onValues = useCallback(
    (values: Values) => {
      const fields = readDraft(values, initial);
      const unshown = unshownFields(initial, fields);
      setRead(fields);
      setCarried((kept) => kept ?? unshown);
      if (isStored) setSaved((text) => text ?? JSON.stringify({ ...unshown, ...fields }));
    },
    [initial, isStored],
  );

  useBlocker({
    disabled: (!draft.title && !draft.body) || JSON.stringify(draft) === saved,
    shouldBlockFn: () => !confirm("Leave this page? What you have not saved as a draft is lost."),
  });

  const isConfirmed = async (final: WholeSend): Promise<boolean> => {
    const devices = await countKnown(api, audienceOf(final));
    if (final.to?.userIds?.length === 1) return true;
    const confirmed = await new Promise<boolean>((answer) => setQuestion({ draft: final, devices, answer }));
    setQuestion(undefined);
    return confirmed;
  };

  const submit = async (values: Values): Promise<void> => {
    const final = { ...carried, ...readDraft(values, initial) };
    checkDraft(final, app.siteUrl);
    if (!(await isConfirmed(final))) return;
    const { id, warnings } = await send(final);
    await stored.discard();
    await navigate({
      to: "./notifications/$notificationId",
      params: { notificationId: id },
      state: { warnings },
      ignoreBlocker: true,
    });
  };

  const secondary = (
    <>
      <Button onClick={() => setTesting(true)}>Send a test</Button>
      <Button busy={stored.saving} onClick={() => stored.save(draft, () => setSaved(JSON.stringify(draft)))}>
        Save draft
      </Button>
      {stored.error && <ErrorNotice error={stored.error} />}
    </>
  );
  return (
    <>
      <div className="compose">
        <Form
          submit={draft.to?.userIds?.length === 1 ? "Send" : "Review and send"}
          secondary={secondary}
          onSubmit={submit}
          onValues={onValues}
        >
          <Card title="Content" actions={<UseTemplate onChoose={(payload) => onTemplate(payload, draft)} />}>
            <MessageFields initial={initial} />
            {hasStrayBraces(draft) && (
              <Notice tone="warn">
                Unless it is personalised, under Appearance, the braces are sent as they are typed.
              </Notice>
            )}
          </Card>
          <Card title="Audience" actions={<DeviceCount audience={audienceOf(draft)} />}>
            <AudienceFields initial={initial.to} />
          </Card>
          <Appearance draft={draft} initial={initial} />
          <DeliveryFields draft={draft} initial={initial} />
          <CarriedFields fields={carried ?? {}} onChange={setCarried} />
        </Form>
        <Preview draft={draft} />
      </div>
      {question && <ConfirmSend {...question} />}
      {testing && <TestSend draft={draft} onClose={() => setTesting(false)} />}
    </>
  );
}
