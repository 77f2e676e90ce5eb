import type { Step } from "@shirase/contract/journeys";
import { LIMITS } from "@shirase/contract/limits";
import type { ComponentProps, ReactNode } from "react";
import { useGet } from "../../api/queries.ts";
import { DurationField } from "../../components/duration-field.tsx";
import { Checkbox, SelectField, SuggestField } from "../../components/fields.tsx";
import { useApp } from "../../current-app.ts";
import { ButtonFields } from "../compose/button-fields.tsx";
import { PictureFields } from "../compose/content-fields.tsx";
import { LabelField } from "../compose/label-field.tsx";
import { LinkField, WordingFields } from "../compose/wording-fields.tsx";
import { FilterBuilder } from "../segments/filter-builder.tsx";

/** Offers the events that the app has had, and takes any other. */
export function EventField(field: Omit<ComponentProps<typeof SuggestField>, "suggestions">): ReactNode {
  const names = useGet(useApp().api, "/attributes").data?.events ?? [];
  return <SuggestField {...field} suggestions={Object.fromEntries(names.map((name) => [name, ""]))} />;
}

function TemplateField({ name, initial }: { name: string; initial?: string }): ReactNode {
  const stored = useGet(useApp().api, "/templates", { query: { limit: LIMITS.templatesPerApp } }).data?.data ?? [];
  const labels = [...new Set([initial ?? [], stored.map(({ label }) => label)].flat())];
  if (labels.length === 0) return null;
  const options = Object.fromEntries([["", "None"], ...labels.map((label) => [label, label])]);
  const hint = "It fills what is left empty here, as it is when the journey is saved.";
  return <SelectField label="Template" name={name} options={options} defaultValue={initial ?? ""} hint={hint} />;
}

export function StepFields({ step, path }: { step: Step; path: string }): ReactNode {
  if ("wait" in step) return <DurationField label="Wait" name={`${path}.wait`} initial={step.wait} />;
  if ("if" in step) return <FilterBuilder label="Conditions" name={`${path}.if`} initial={step.if} />;
  if ("waitFor" in step) {
    return (
      <>
        <EventField label="Event to wait for" name={`${path}.waitFor`} defaultValue={step.waitFor} />
        <DurationField label="At most" name={`${path}.timeout`} initial={step.timeout} />
      </>
    );
  }
  const { title = "", body = "", url, icon, image, actions, template, category, inbox } = step.send;
  const at = `${path}.send.`;
  return (
    <>
      <WordingFields at={at} initial={{ title, body }} />
      <small>
        Both can use the trigger's data, as in <code>{"{{ event.data.name }}"}</code>, and{" "}
        <code>{"{{ user.name }}"}</code>.
      </small>
      <LinkField name={`${at}url`} initial={url} />
      <PictureFields at={at} initial={{ icon, image }} />
      <ButtonFields at={at} initial={actions} />
      <TemplateField name={`${at}template`} initial={template} />
      <LabelField of="categories" label="Category" name={`${at}category`} optional defaultValue={category} />
      <Checkbox label="Also store it in their inbox" name={`${at}inbox`} defaultChecked={inbox} />
    </>
  );
}
