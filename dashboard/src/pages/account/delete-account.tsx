import type { ReactNode } from "react";
import { ApiError, isLoggedOut, rootApi } from "../../api/client.ts";
import { DialogButton } from "../../components/dialog.tsx";
import type { Values } from "../../components/form.tsx";
import { Card } from "../../components/page.tsx";
import { restartAt } from "../../current-member.ts";
import { ConfirmIdentity, identityOf } from "./credentials.tsx";

export function DeleteAccount(): ReactNode {
  const remove = async (values: Values): Promise<void> => {
    await rootApi.delete("/account", { body: identityOf(values) }).catch(async (error) => {
      // If only the response was lost, the page would ask a deleted account to log in again.
      const lost = error instanceof ApiError && error.status === 0;
      if (!(lost && (await rootApi.get("/account").then(() => false, isLoggedOut)))) throw error;
    });
    await restartAt("/login");
  };
  const button = (
    <DialogButton
      label="Delete the account"
      title="Delete your account?"
      submit="Delete it for good"
      variant="danger"
      onSubmit={remove}
    >
      <p>
        This cannot be undone. A team of which you are the only member is deleted too, with its apps and their
        subscribers. Teams with other members stay.
      </p>
      <ConfirmIdentity />
    </DialogButton>
  );
  return <Card title="Delete your account" description="With each team that has no other member." actions={button} />;
}
