import type { ReactNode } from "react";
import { fieldFault } from "../api/client.ts";
import { restartAt } from "../current-member.ts";
import { DialogButton } from "./dialog.tsx";
import { TextField } from "./fields.tsx";
import type { Values } from "./form.tsx";
import { Card } from "./page.tsx";

interface DeleteCardProps {
  kind: "app" | "team";
  name: string;
  description: string;
  warning: string;
  onDelete: () => Promise<unknown>;
}

/** Deletes once the name has been typed, then starts the dashboard afresh. */
export function DeleteCard({ kind, name, description, warning, onDelete }: DeleteCardProps): ReactNode {
  const remove = async (values: Values): Promise<void> => {
    if (values.text("name") !== name.trim()) throw fieldFault("name", `that is not the ${kind}'s name`);
    await onDelete();
    await restartAt("/");
  };
  const button = (
    <DialogButton
      label={`Delete the ${kind}`}
      title={`Delete ${name}?`}
      submit="Delete it for good"
      variant="danger"
      onSubmit={remove}
    >
      <p>{warning}</p>
      <TextField label={`Type the ${kind}'s name to confirm`} name="name" />
    </DialogButton>
  );
  return <Card title={`Delete this ${kind}`} description={description} actions={button} />;
}
