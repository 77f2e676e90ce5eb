import { describeFilter } from "@shirase/contract/filter-words";
import type { Segment } from "@shirase/contract/segments";
import type { ReactNode } from "react";
import { usePages } from "../../api/queries.ts";
import { DialogButton } from "../../components/dialog.tsx";
import { Page } from "../../components/page.tsx";
import { Empty } from "../../components/states.tsx";
import { type Column, PagedTable } from "../../components/table.tsx";
import { AppLink, useApp } from "../../current-app.ts";
import { LiveCount } from "./live-count.tsx";

/** Each row asks for its size. */
const ROWS = 15;

function DeleteSegment({ label }: { label: string }): ReactNode {
  const { api, canEdit } = useApp();
  if (!canEdit) return null;
  return (
    <DialogButton
      label="Delete"
      opener="quiet"
      title={`Delete ${label}?`}
      submit="Delete the segment"
      variant="danger"
      onSubmit={() => api.delete("/segments/:label", { params: { label } })}
      done="Deleted the segment"
    >
      <p>Only its conditions are deleted. Nobody is unsubscribed.</p>
    </DialogButton>
  );
}

const COLUMNS: Column<Segment>[] = [
  {
    header: "Segment",
    kind: "main",
    cell: ({ label, where }) => (
      <>
        <AppLink to="./segments/edit" search={{ label }}>
          <strong>{label}</strong>
        </AppLink>
        <small>{describeFilter(where)}</small>
      </>
    ),
  },
  { header: "Size", cell: ({ label }) => <LiveCount audience={{ to: { segment: label } }} estimateOnly /> },
  { header: "Actions", kind: "actions", cell: ({ label }) => <DeleteSegment label={label} /> },
];

export function SegmentsPage(): ReactNode {
  const { api, canEdit } = useApp();
  const pages = usePages(api, "/segments", { query: { limit: ROWS } });
  const create = canEdit && (
    <AppLink to="./segments/edit" className="button primary">
      New segment
    </AppLink>
  );
  const empty = <Empty title="No segments">One could be “readers of politics in Germany who came this week”.</Empty>;
  return (
    <Page
      title="Segments"
      description="Saved conditions to send to. Who is in a segment is decided as each send goes out."
      actions={create}
    >
      <PagedTable label="Segments" pages={pages} columns={COLUMNS} rowKey={({ label }) => label} empty={empty} />
    </Page>
  );
}
