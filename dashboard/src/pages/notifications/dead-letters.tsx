import type { DeadLetter } from "@shirase/contract/notifications";
import type { ReactNode } from "react";
import { usePages } from "../../api/queries.ts";
import { DialogButton } from "../../components/dialog.tsx";
import { Page, Time } from "../../components/page.tsx";
import { Empty } from "../../components/states.tsx";
import { type Column, PagedTable } from "../../components/table.tsx";
import { AppLink, useApp } from "../../current-app.ts";
import { formatNumber, plural } from "../../format.ts";

function Replay({ id, recipients }: DeadLetter): ReactNode {
  const { api, canEdit } = useApp();
  if (!canEdit) return null;
  return (
    <DialogButton
      label="Replay"
      title={`Try ${plural(recipients, "device")} again?`}
      submit="Replay now"
      onSubmit={() => api.post("/dead-letters/:id/replay", { params: { id } })}
      done={({ queued }) => (queued > 0 ? `Queued again for ${plural(queued, "device")}` : "Nothing was queued")}
    >
      <p>
        Only these devices are tried, and it costs no sends. If the notification's TTL has run out, they end as missed.
      </p>
    </DialogButton>
  );
}

const COLUMNS: Column<DeadLetter>[] = [
  {
    header: "Reason",
    kind: "main",
    cell: ({ reason, notificationId }) => (
      <>
        {reason}
        <small>
          <AppLink to="./notifications/$notificationId" params={{ notificationId }} search={{ outcome: "failed" }}>
            See the notification
          </AppLink>
        </small>
      </>
    ),
  },
  { header: "Devices", kind: "number", cell: ({ recipients }) => formatNumber(recipients) },
  { header: "Gave up", kind: "number", cell: ({ createdAt }) => <Time at={createdAt} /> },
  { header: "Actions", kind: "actions", cell: (letter) => <Replay {...letter} /> },
];

export function DeadLettersPage(): ReactNode {
  const pages = usePages(useApp().api, "/dead-letters");
  return (
    <Page
      title="Dead letters"
      description="Deliveries that still failed after three retries. Replay them once the push service has recovered."
    >
      <PagedTable
        label="Dead letters"
        pages={pages}
        columns={COLUMNS}
        rowKey={({ id }) => id}
        empty={<Empty title="No dead letters">Nothing is waiting to be replayed.</Empty>}
      />
    </Page>
  );
}
