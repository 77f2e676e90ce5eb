import type { Template } from "@shirase/contract/templates";
import { Plus } from "lucide-react";
import type { ReactNode } from "react";
import { usePages } from "../../api/queries.ts";
import { DialogButton } from "../../components/dialog.tsx";
import { Page, Time } from "../../components/page.tsx";
import { Empty } from "../../components/states.tsx";
import { type Column, PagedTable } from "../../components/table.tsx";
import { AppLink, useApp } from "../../current-app.ts";

function TemplateActions({ label }: { label: string }): ReactNode {
  const { api, canEdit } = useApp();
  if (!canEdit) return null;
  return (
    <>
      <AppLink to="./compose" search={{ template: label }} className="button quiet">
        Use
      </AppLink>
      <DialogButton
        label="Delete"
        opener="quiet"
        title={`Delete ${label}?`}
        submit="Delete the template"
        variant="danger"
        done="Deleted"
        onSubmit={() => api.delete("/templates/:label", { params: { label } })}
      >
        <p>A send that names it is refused from now on. What is already scheduled has its own copy, and goes out.</p>
      </DialogButton>
    </>
  );
}

const COLUMNS: Column<Template>[] = [
  {
    header: "Label",
    cell: ({ label }) => (
      <AppLink to="./templates/edit" search={{ label }} className="user-id">
        {label}
      </AppLink>
    ),
  },
  { header: "Title", kind: "main", cell: ({ payload }) => <span dir="auto">{payload.title}</span> },
  { header: "Changed", cell: ({ updatedAt }) => <Time at={updatedAt} /> },
  { header: "Actions", kind: "actions", cell: ({ label }) => <TemplateActions label={label} /> },
];

export function TemplatesPage(): ReactNode {
  const { api, canEdit } = useApp();
  const pages = usePages(api, "/templates");
  const create = canEdit && (
    <AppLink to="./templates/edit" className="button primary">
      <Plus /> New template
    </AppLink>
  );
  return (
    <Page title="Templates" description="Texts to send again, filled in for each person." actions={create}>
      <PagedTable
        label="Templates"
        pages={pages}
        columns={COLUMNS}
        rowKey={({ label }) => label}
        empty={
          <Empty title="No templates yet">
            Write one here, then use it in Compose or name it in a send from your server.
          </Empty>
        }
      />
    </Page>
  );
}
