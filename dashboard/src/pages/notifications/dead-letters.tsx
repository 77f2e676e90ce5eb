import type { DeadLetter, ReplayedAll } from "@shirase/contract/notifications";
import type { ReactNode } from "react";
import { usePages } from "../../api/queries.ts";
import { DialogButton } from "../../components/dialog.tsx";
import { Page, Time } from "../../components/page.tsx";
import { Empty } from "../../components/states.tsx";
import { type Column, PagedTable } from "../../components/table.tsx";
import { AppLink, useApp } from "../../current-app.ts";
import { formatNumber, plural } from "../../format.ts";
import { titleOf } from "./status.tsx";

const REPLAY_TERMS =
  "Only the devices that failed are tried, and it costs no sends. If a notification's TTL has run out, they end as missed.";

function describeQueued({ queued }: { queued: number }): string {
  return queued > 0 ? `Queued again for ${plural(queued, "device")}` : "Nothing was queued. The delivery log says why";
}

function describeAll(total: ReplayedAll): string {
  if (total.replayed === 0) return total.more ? "They are busy. Try again shortly" : "They had been replayed already";
  return describeQueued(total) + (total.more ? ". Some are busy: try those again shortly" : "");
}

function ReplayAll(): ReactNode {
  const { api } = useApp();
  async function replayAll(): Promise<ReplayedAll> {
    const total = { replayed: 0, queued: 0 };
    for (;;) {
      const { replayed, queued, more } = await api.post("/dead-letters/replay", { body: {} });
      total.replayed += replayed;
      total.queued += queued;
      if (!more || replayed === 0) return { ...total, more };
    }
  }
  return (
    <DialogButton
      label="Replay all"
      title="Replay every dead letter?"
      submit="Replay them all"
      onSubmit={replayAll}
      done={describeAll}
    >
      <p>{REPLAY_TERMS}</p>
    </DialogButton>
  );
}

function Replay({ id, recipients }: DeadLetter): ReactNode {
  const { api, canEdit } = useApp();
  if (!canEdit) return null;
  return (
    <DialogButton
      label="Replay"
      title={`Try ${plural(recipients, "device")} again?`}
      submit="Replay now"
      onSubmit={() => api.post("/dead-letters/:id/replay", { params: { id } })}
      done={describeQueued}
    >
      <p>{REPLAY_TERMS}</p>
    </DialogButton>
  );
}

const COLUMNS: Column<DeadLetter>[] = [
  {
    header: "Notification",
    cell: ({ notificationId, ...notification }) => (
      <AppLink
        to="./notifications/$notificationId"
        params={{ notificationId }}
        search={{ outcome: "failed" }}
        className="clip"
      >
        {titleOf(notification)}
      </AppLink>
    ),
  },
  {
    header: "Causes",
    kind: "main",
    cell: ({ causes }) =>
      causes.map(({ reason, recipients }) => (
        <div key={reason}>
          {reason} {causes.length > 1 && <span className="muted">· {plural(recipients, "device")}</span>}
        </div>
      )),
  },
  { header: "Devices", kind: "number", cell: ({ recipients }) => formatNumber(recipients) },
  { header: "Gave up", kind: "number", cell: ({ createdAt }) => <Time at={createdAt} /> },
  { header: "Actions", kind: "actions", cell: (deadLetter) => <Replay {...deadLetter} /> },
];

export function DeadLettersPage(): ReactNode {
  const { api, canEdit } = useApp();
  const pages = usePages(api, "/dead-letters", { poll: () => 5000 });
  return (
    <Page
      title="Dead letters"
      description="Deliveries that still failed after three retries. Replay them once the push service has recovered."
      actions={canEdit && Boolean(pages.query.data?.data.length) && <ReplayAll />}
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
