import type { Filter } from "@shirase/contract/filters";
import type { Segment } from "@shirase/contract/segments";
import { useBlocker, useSearch } from "@tanstack/react-router";
import { type ReactNode, useCallback, useState } from "react";
import { fieldFault } from "../../api/client.ts";
import { useGet } from "../../api/queries.ts";
import { useUnanswered } from "../../api/use-unanswered.ts";
import { TextField } from "../../components/fields.tsx";
import { Form, type Values } from "../../components/form.tsx";
import { Page } from "../../components/page.tsx";
import { Loaded } from "../../components/states.tsx";
import { AppLink, useApp, useAppNavigate } from "../../current-app.ts";
import { FilterBuilder, readFilter } from "./filter-builder.tsx";
import { Matches } from "./matches.tsx";

function Editor({ segment }: { segment?: Segment }): ReactNode {
  const { api, canEdit } = useApp();
  const navigate = useAppNavigate();
  const [where, setWhere] = useState<Filter>();
  const [unsaved, setUnsaved] = useState(false);
  const onValues = useCallback((values: Values) => setWhere(readFilter(values, "where")), []);
  const unanswered = useUnanswered();

  useBlocker({ disabled: !unsaved, shouldBlockFn: () => !confirm("Leave this page? The changes are not saved.") });

  async function checkLabel(label: string): Promise<void> {
    // A browser takes "." and ".." in a URL for steps, and would ask another route.
    if (/^\.{0,2}$/.test(label)) throw fieldFault("label", "must be a name such as Readers in Germany");
    const { data } = await api.get("/segments");
    if (!unanswered.has(label) && data.some((other) => other.label === label))
      throw fieldFault("label", "there is a segment with this name already");
  }

  async function save(values: Values): Promise<void> {
    const label = segment?.label ?? values.text("label");
    if (!segment) await checkLabel(label);
    const body = { where: readFilter(values, "where") as Filter };
    await unanswered.watch(label, api.put("/segments/:label", { params: { label }, body }));
    await navigate({ to: "./segments", ignoreBlocker: true });
  }

  return (
    <>
      <section className="card">
        <Form
          submit="Save the segment"
          editing={Boolean(segment)}
          readOnly={!canEdit}
          onSubmit={save}
          onValues={onValues}
          done="Saved the segment"
        >
          {!segment && (
            <TextField label="Name" name="label" hint="Its label in the API too. Recipients do not see it." />
          )}
          <FilterBuilder
            label="Conditions"
            name="where"
            initial={segment?.where}
            onChange={() => setUnsaved(true)}
            hint={segment && "A change also applies to the schedules and waiting sends that use this segment."}
          />
        </Form>
      </section>
      {/* A viewer's fields are disabled, and so read as empty. */}
      <Matches where={canEdit ? where : segment?.where} />
    </>
  );
}

function StoredSegment({ label }: { label: string }): ReactNode {
  const query = useGet(useApp().api, "/segments/:label", { params: { label } });
  return (
    <Loaded query={query} keep>
      {(segment) => <Editor segment={segment} />}
    </Loaded>
  );
}

export function SegmentPage(): ReactNode {
  const { label } = useSearch({ from: "/shell/apps/$appId/segments/edit" });
  return (
    <Page title={label ?? "New segment"} back={<AppLink to="./segments">Segments</AppLink>}>
      {label ? <StoredSegment key={label} label={label} /> : <Editor />}
    </Page>
  );
}
