import type { ListedDraft } from "@shirase/contract/drafts";
import { LIMITS } from "@shirase/contract/limits";
import type { TemplatePayload } from "@shirase/contract/templates";
import { type ReactNode, useState } from "react";
import { useGet } from "../../api/queries.ts";
import { Button } from "../../components/button.tsx";
import { DialogButton } from "../../components/dialog.tsx";
import { SelectField } from "../../components/fields.tsx";
import { Card, Time } from "../../components/page.tsx";
import { Loaded } from "../../components/states.tsx";
import { type Column, Table } from "../../components/table.tsx";
import { AppLink, useApp } from "../../current-app.ts";

function TemplateChoice(): ReactNode {
  const query = useGet(useApp().api, "/templates", { query: { limit: LIMITS.templatesPerApp } });
  return (
    <Loaded query={query}>
      {({ data }) => (
        <SelectField
          label="Template"
          name="label"
          options={Object.fromEntries(data.map(({ label }) => [label, label]))}
          hint={
            data.length > 0 ? (
              "It takes the place of what is written here. The audience and the time stay."
            ) : (
              <>
                There is none yet. Write one under <AppLink to="./templates">Templates</AppLink>.
              </>
            )
          }
        />
      )}
    </Loaded>
  );
}

export function UseTemplate({ onChoose }: { onChoose: (payload: TemplatePayload) => void }): ReactNode {
  const { api } = useApp();
  return (
    <DialogButton
      label="Use a template"
      title="Start from a template"
      submit="Use it"
      onSubmit={async ({ all }) => {
        const [label] = all("label");
        if (label === undefined) throw new Error("There is no template to use.");
        onChoose((await api.get("/templates/:label", { params: { label } })).payload);
      }}
    >
      <TemplateChoice />
    </DialogButton>
  );
}

const titleOf = ({ title }: ListedDraft): string => title || "Untitled";

function DeleteDraft({ draft }: { draft: ListedDraft }): ReactNode {
  const { api } = useApp();
  return (
    <DialogButton
      label="Delete"
      opener="quiet"
      title={`Delete the draft “${titleOf(draft)}”?`}
      submit="Delete the draft"
      variant="danger"
      done="Deleted"
      onSubmit={() => api.delete("/drafts/:label", { params: { label: draft.label } })}
    >
      <p>It is deleted for the whole team.</p>
    </DialogButton>
  );
}

const COLUMNS: Column<ListedDraft>[] = [
  {
    header: "Draft",
    kind: "main",
    cell: (draft) => (
      <AppLink to="./compose" search={{ draft: draft.label }} dir="auto">
        {titleOf(draft)}
      </AppLink>
    ),
  },
  { header: "Last saved", cell: ({ updatedAt }) => <Time at={updatedAt} /> },
  { header: "Actions", kind: "actions", cell: (draft) => <DeleteDraft draft={draft} /> },
];

/** A button for the page's heading, and the list that it unfolds. Both are missing while there is no draft. */
export function useDraftList(): { button: ReactNode; list: ReactNode } {
  const [open, setOpen] = useState(false);
  const drafts = useGet(useApp().api, "/drafts", { query: { limit: LIMITS.draftsPerApp } }).data?.data ?? [];
  const newestFirst = drafts.toSorted((a, b) => b.updatedAt.localeCompare(a.updatedAt));
  return {
    button: drafts.length > 0 && (
      <Button aria-expanded={open} onClick={() => setOpen(!open)}>
        Drafts ({drafts.length})
      </Button>
    ),
    list: open && drafts.length > 0 && (
      <Card title="Drafts">
        <Table label="Drafts" rows={newestFirst} columns={COLUMNS} rowKey={({ label }) => label} />
      </Card>
    ),
  };
}
