import type { ReminderInput, ScheduleInput } from "@shirase/contract/reminders";
import { type ReactNode, useCallback, useState } from "react";
import { fieldFault } from "../../api/client.ts";
import { useUnanswered } from "../../api/use-unanswered.ts";
import { DialogButton } from "../../components/dialog.tsx";
import { Checkbox, TextField } from "../../components/fields.tsx";
import type { Fields, Values } from "../../components/form.tsx";
import { useApp } from "../../current-app.ts";
import { AudienceFields, countKnown, readTo } from "../compose/audience-fields.tsx";
import { CategoryField, LinkField, readWording, TranslationFields, WordingFields } from "../compose/wording-fields.tsx";
import { changedRecurrence, NextOccurrences, RecurrenceFields, readRecurrence } from "./recurrence.tsx";
import { ReminderOptions, readButtons, readReminderOptions } from "./reminder-options.tsx";
import { type Rule, type RuleList, useRuleApi } from "./rule-api.ts";

interface EditRuleProps {
  list: RuleList;
  rule?: Rule;
}

function readPayload(fields: Fields, before?: ScheduleInput["payload"]): ScheduleInput["payload"] {
  return {
    ...readWording(fields, "payload.", before),
    url: fields.optional("payload.url"),
    actions: readButtons(fields, before?.actions),
  };
}

/** A save replaces the whole rule, so the person's changes are laid over what the server holds now. */
function withChanges(current: Rule, values: Values, readSettings: (fields: Fields) => object): ScheduleInput {
  const { label, enabled, nextAt, nextDate, skippedDates, warnings, ...input } = current;
  // The rule has its own copy of its template, which may have been changed or deleted since.
  const payload = {
    ...input.payload,
    template: undefined,
    ...values.changes((fields) => readPayload(fields, input.payload)),
  };
  return { ...input, ...changedRecurrence(values), ...values.changes(readSettings), payload };
}

function describeSaved({ enabled, nextAt, warnings = [] }: Rule): string {
  if (enabled && !nextAt) return "Saved. It has ended, so nothing will go out";
  if (!enabled) return "Saved. It is still paused";
  return warnings.length > 0 ? "Saved, with a warning" : "Saved";
}

export function EditRule({ list, rule }: EditRuleProps): ReactNode {
  const { api } = useApp();
  const rules = useRuleApi(list);
  const unanswered = useUnanswered();
  const [recurrence, setRecurrence] = useState<ReturnType<typeof readRecurrence>>();
  const onValues = useCallback((values: Values) => setRecurrence(readRecurrence(values)), []);
  const hasAudience = list.noun === "schedule";

  const readSettings = (fields: Fields): Omit<ScheduleInput & ReminderInput, "payload"> => ({
    ...(!hasAudience && readReminderOptions(fields)),
    category: fields.optional("category"),
    bypassQuietHours: fields.checked("bypassQuietHours"),
    to: hasAudience ? readTo(fields, rule?.to) : undefined,
  });

  const create = async (values: Values): Promise<Rule> => {
    const label = values.text("label");
    // A browser takes "." and ".." in a URL for steps, and would ask another route.
    if (/^\.{0,2}$/.test(label)) throw fieldFault("label", "must be a name such as weekly-digest");
    const { data } = await rules.all();
    if (!unanswered.has(label) && data.some((other) => other.label === label))
      throw fieldFault("label", `there is a ${list.noun} with this label already`);
    const body = { ...readRecurrence(values), ...readSettings(values), payload: readPayload(values) };
    return unanswered.watch(label, rules.put(label, body));
  };

  const save = async (values: Values): Promise<Rule> => {
    const added = readSettings(values).to?.userIds?.filter((id) => !rule?.to?.userIds?.includes(id));
    if (added?.length) await countKnown(api, { to: { userIds: added } });
    if (!rule) return create(values);
    return rules.put(rule.label, withChanges(await rules.get(rule.label), values, readSettings));
  };

  return (
    <DialogButton
      label={rule ? "Change" : `New ${list.noun}`}
      opener={rule ? "quiet" : "plain"}
      title={rule ? `Change ${rule.label}` : `New ${list.noun}`}
      submit="Save"
      editing={Boolean(rule)}
      onSubmit={save}
      done={describeSaved}
      onValues={onValues}
    >
      {!rule && <TextField label="Label" name="label" hint="Its name in the API. Recipients do not see it." />}
      <RecurrenceFields initial={rule} />
      {recurrence && <NextOccurrences rule={recurrence} zone={list.zone} />}
      <WordingFields at="payload." initial={rule?.payload} />
      {hasAudience && <AudienceFields initial={rule?.to} />}
      <TranslationFields at="payload." initial={rule?.payload} />
      <details>
        <summary>More options</summary>
        <div className="stack">
          <LinkField name="payload.url" initial={rule?.payload.url} />
          <CategoryField initial={rule?.category} />
          <Checkbox
            label="Send during quiet hours too"
            name="bypassQuietHours"
            defaultChecked={rule?.bypassQuietHours}
          />
          {!hasAudience && <ReminderOptions initial={rule} />}
        </div>
      </details>
    </DialogButton>
  );
}
