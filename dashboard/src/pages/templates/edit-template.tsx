import type { Template, TemplatePayload } from "@shirase/contract/templates";
import { useQuery } from "@tanstack/react-query";
import { useBlocker, useSearch } from "@tanstack/react-router";
import { type ReactNode, useCallback, useState } from "react";
import { ApiError, type AppClient, fieldFault } from "../../api/client.ts";
import { useUnanswered } from "../../api/use-unanswered.ts";
import { TextField } from "../../components/fields.tsx";
import { type Fields, Form, type Values } from "../../components/form.tsx";
import { Card, Page } from "../../components/page.tsx";
import { Loaded } from "../../components/states.tsx";
import { AppLink, useApp, useAppNavigate } from "../../current-app.ts";
import { CarriedFields, unshownFields } from "../compose/carried-fields.tsx";
import { AppearanceFields, MessageFields, readContent } from "../compose/content-fields.tsx";
import { Preview } from "../compose/preview.tsx";
import { checkVars, LiquidHint, parseVars, VarsField } from "../compose/vars-field.tsx";
import { CategoryField } from "../compose/wording-fields.tsx";

const BLANK: TemplatePayload = { title: "", body: "" };

function readPayload(values: Fields, before: TemplatePayload): TemplatePayload {
  const vars = values.optional("vars");
  return {
    ...readContent(values, before),
    category: values.optional("category"),
    vars: vars ? parseVars(vars) : undefined,
  };
}

/** A field that was removed is there as undefined. */
function changedFields(before: TemplatePayload, after: TemplatePayload): Partial<TemplatePayload> {
  const names = Object.keys({ ...before, ...after }) as (keyof TemplatePayload)[];
  const changed = names.filter((name) => JSON.stringify(before[name]) !== JSON.stringify(after[name]));
  return Object.fromEntries(changed.map((name) => [name, after[name]]));
}

function findTemplate(api: AppClient, label: string): Promise<Template | undefined> {
  return api.get("/templates/:label", { params: { label } }).catch((error: unknown) => {
    if (error instanceof ApiError && error.status === 404) return undefined;
    throw error;
  });
}

/** The form's fields are named as in the payload, and the API names them as in the request. */
function withoutPrefix(error: unknown): never {
  if (!(error instanceof ApiError)) throw error;
  const issues = error.details.issues?.map(({ path, message }) => ({ path: path.replace(/^payload\./, ""), message }));
  throw new ApiError(error.status, error.message, { ...error.details, issues });
}

function Editor({ template }: { template?: Template }): ReactNode {
  const { api, canEdit } = useApp();
  const navigate = useAppNavigate();
  const [initial] = useState(template?.payload ?? BLANK);
  const [read, setRead] = useState(initial);
  const [carried, setCarried] = useState<Partial<TemplatePayload>>();
  const [opened, setOpened] = useState<TemplatePayload>();
  const unanswered = useUnanswered();
  const payload = { ...carried, ...read };

  const onValues = useCallback(
    (values: Values) => {
      // A viewer's fields are disabled, and so read as empty.
      if (!canEdit) return;
      const fields = readPayload(values, initial);
      const unshown = unshownFields(initial, fields);
      setRead(fields);
      setCarried((kept) => kept ?? unshown);
      setOpened((first) => first ?? { ...unshown, ...fields });
    },
    [initial, canEdit],
  );

  const changes = changedFields(opened ?? payload, payload);
  const changed = Object.keys(changes).length > 0;
  useBlocker({ disabled: !changed, shouldBlockFn: () => !confirm("Leave this page? Your changes are not saved.") });

  const save = async (values: Values): Promise<string> => {
    if (template && !changed) return "Nothing was changed";
    checkVars(payload.vars);
    const label = template?.label ?? values.text("label");
    const current = await findTemplate(api, label);
    if (!template && current && !unanswered.has(label))
      throw fieldFault("label", "there is a template with this label already");
    // A save replaces the whole template, so the person's changes are laid over what the server holds now.
    const body = { payload: template && current ? { ...current.payload, ...changes } : payload };
    await unanswered.watch(label, api.put("/templates/:label", { params: { label }, body })).catch(withoutPrefix);
    await navigate({ to: "./templates", ignoreBlocker: true });
    return "The template is saved";
  };

  return (
    <div className="compose">
      <Form submit="Save" onSubmit={save} done={(outcome) => outcome} onValues={onValues} readOnly={!canEdit}>
        <Card title="Content" description={<LiquidHint />}>
          {!template && <TextField label="Label" name="label" hint="Its name in the API. Recipients do not see it." />}
          <MessageFields initial={initial} />
          <AppearanceFields initial={initial} />
          <details open={Boolean(initial.category || initial.vars)}>
            <summary>More options</summary>
            <div className="stack">
              <CategoryField initial={initial.category} />
              <VarsField
                label="Default variables"
                name="vars"
                initial={initial.vars}
                hint="For those that a send leaves out."
              />
            </div>
          </details>
        </Card>
        <CarriedFields fields={carried ?? {}} onChange={setCarried} />
      </Form>
      <Preview draft={{ ...payload, private: undefined, vars: payload.vars ?? {} }} tryVars />
    </div>
  );
}

export function EditTemplatePage(): ReactNode {
  const { label = "" } = useSearch({ from: "/shell/apps/$appId/templates/edit" });
  return (
    <Page title={label || "New template"} back={<AppLink to="./templates">Templates</AppLink>}>
      {label ? <StoredEditor key={label} label={label} /> : <Editor />}
    </Page>
  );
}

/** It reads the template once, so that what is being typed outlasts a deletion elsewhere. */
function StoredEditor({ label }: { label: string }): ReactNode {
  const { api } = useApp();
  const query = useQuery({
    queryKey: [api.prefix, "editing", label],
    queryFn: () => api.get("/templates/:label", { params: { label } }),
    staleTime: "static",
    gcTime: 0,
  });
  return <Loaded query={query}>{(template) => <Editor template={template} />}</Loaded>;
}
