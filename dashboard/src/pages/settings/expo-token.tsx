import type { ReactNode } from "react";
import { DialogButton } from "../../components/dialog.tsx";
import { TextField } from "../../components/fields.tsx";
import { Badge, Card } from "../../components/page.tsx";
import { useApp } from "../../current-app.ts";

const PATH = "/expo-access-token";

export function ExpoToken(): ReactNode {
  const { app, api } = useApp();
  const stored = app.hasExpoAccessToken;
  return (
    <Card
      title="Expo access token"
      description="Needed only if your Expo project has enhanced push security turned on."
      actions={<Badge tone={stored ? "good" : "neutral"}>{stored ? "Stored" : "Not set"}</Badge>}
    >
      <div className="row">
        <DialogButton
          label={stored ? "Replace the token" : "Add a token"}
          title="Expo access token"
          submit="Save"
          done="Saved"
          onSubmit={(values) => api.put(PATH, { body: { accessToken: values.text("accessToken") } })}
        >
          <TextField
            label="Access token"
            name="accessToken"
            spellCheck={false}
            hint="It is stored sealed, and never shown again."
          />
        </DialogButton>
        {stored && (
          <DialogButton
            label="Remove the token"
            title="Remove the Expo access token?"
            submit="Remove it"
            variant="danger"
            done="Removed"
            onSubmit={() => api.delete(PATH)}
          >
            <p>If your Expo project requires it, pushes to your native app will fail.</p>
          </DialogButton>
        )}
      </div>
    </Card>
  );
}
