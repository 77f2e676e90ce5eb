import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Button } from "../../components/button.tsx";
import { CopyBlock } from "../../components/copy.tsx";
import { DialogButton } from "../../components/dialog.tsx";
import { Card } from "../../components/page.tsx";
import { ErrorNotice, Loading } from "../../components/states.tsx";
import { useApp } from "../../current-app.ts";

export function IdentitySecret(): ReactNode {
  const { api } = useApp();
  // Not a query, whose cache would offer the old secret while the new one is on its way.
  const secret = useMutation({
    mutationFn: (action: "read" | "rotate") =>
      action === "read" ? api.get("/identity-secret") : api.post("/identity-secret/rotate"),
  });
  return (
    <Card
      title="Identity secret"
      description="Your server signs user tokens with it, which prove who is logged in to your site."
    >
      {secret.isPending && <Loading />}
      {secret.error && secret.variables === "read" && <ErrorNotice error={secret.error} />}
      {secret.data && <CopyBlock label="the identity secret" text={secret.data.identitySecret} />}
      <div className="row">
        <Button busy={secret.isPending} onClick={() => (secret.data ? secret.reset() : secret.mutate("read"))}>
          {secret.data ? "Hide the secret" : "Show the secret"}
        </Button>
        <DialogButton
          label="Rotate"
          title="Rotate the identity secret?"
          submit="Rotate it"
          variant="danger"
          onSubmit={() => secret.mutateAsync("rotate")}
          done="Rotated"
        >
          <p>
            Every user token signed with the old secret stops working at once. Give your server the new one straight
            away.
          </p>
        </DialogButton>
      </div>
    </Card>
  );
}
