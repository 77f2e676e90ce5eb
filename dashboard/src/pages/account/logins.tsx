import type { Login } from "@shirase/contract/accounts";
import Bowser from "bowser";
import type { ReactNode } from "react";
import { rootApi } from "../../api/client.ts";
import { usePages } from "../../api/queries.ts";
import { DialogButton } from "../../components/dialog.tsx";
import { Badge, Card, Time } from "../../components/page.tsx";
import { type Column, PagedTable } from "../../components/table.tsx";

function describeAgent(userAgent: string | null): string {
  if (!userAgent) return "An unknown program";
  const { browser, os } = Bowser.parse(userAgent);
  return [browser.name || userAgent.slice(0, 60), os.name].filter(Boolean).join(" on ");
}

const COLUMNS: Column<Login>[] = [
  {
    header: "Where",
    kind: "main",
    cell: ({ userAgent, ipAddress }) => (
      <>
        <strong>{describeAgent(userAgent)}</strong>
        <small>{ipAddress}</small>
      </>
    ),
  },
  { header: "Logged in", cell: ({ createdAt }) => <Time at={createdAt} /> },
  {
    header: "Actions",
    kind: "actions",
    cell: ({ id, current }) =>
      current ? (
        <Badge tone="info">This one</Badge>
      ) : (
        <DialogButton
          label="End"
          opener="quiet"
          title="End this login?"
          submit="End it"
          done="The login has ended"
          onSubmit={() => rootApi.delete("/account/logins/:id", { params: { id } })}
        />
      ),
  },
];

export function Logins(): ReactNode {
  const pages = usePages(rootApi, "/account/logins");
  return (
    <Card title="Logins" description="End any that you do not know, and change your password.">
      <PagedTable label="Logins" pages={pages} columns={COLUMNS} rowKey={({ id }) => id} empty={null} />
    </Card>
  );
}
