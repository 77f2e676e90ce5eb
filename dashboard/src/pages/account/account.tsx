import { type ReactNode, useState } from "react";
import { Choices, TextField } from "../../components/fields.tsx";
import { Form, type Values } from "../../components/form.tsx";
import { Card, Page } from "../../components/page.tsx";
import { useMember } from "../../current-member.ts";
import { chooseTheme, chosenTheme, THEMES } from "../../theme.ts";
import { Address, VerifyAddress } from "./address.tsx";
import { LogOutButton, NewPasswordField, passwordOf, postAuth } from "./credentials.tsx";
import { DeleteAccount } from "./delete-account.tsx";
import { Logins } from "./logins.tsx";
import { TwoFactor } from "./two-factor.tsx";

function Password(): ReactNode {
  const [changes, setChanges] = useState(0);
  const change = async (values: Values): Promise<void> => {
    const [currentPassword, newPassword] = [passwordOf(values, "currentPassword"), passwordOf(values, "newPassword")];
    await postAuth("/change-password", { currentPassword, newPassword, revokeOtherSessions: true });
    setChanges(changes + 1);
  };
  return (
    <Card title="Password" description="Changing it logs you out everywhere else.">
      <Form submit="Change the password" variant="plain" done="Password changed" onSubmit={change}>
        <div key={changes} className="pair">
          <TextField label="Current password" name="currentPassword" type="password" autoComplete="current-password" />
          <NewPasswordField label="New password" name="newPassword" />
        </div>
      </Form>
    </Card>
  );
}

export function AccountPage(): ReactNode {
  const { name, email, hasPassword } = useMember().account;
  return (
    <Page title="Account" description={email} actions={<LogOutButton />}>
      <div className="stack narrow">
        <VerifyAddress />
        <Card title="Profile">
          <Form
            submit="Save"
            variant="plain"
            editing
            done="Saved"
            onSubmit={(values) => postAuth("/update-user", { name: values.text("name") })}
          >
            <TextField label="Your name" name="name" autoComplete="name" defaultValue={name} />
          </Form>
        </Card>
        <Card title="Appearance">
          <Choices label="Theme" name="theme" options={THEMES} chosen={[chosenTheme()]} onChoose={chooseTheme} />
        </Card>
        <Address />
        {hasPassword && <Password />}
        {hasPassword && <TwoFactor />}
        <Logins />
        <DeleteAccount />
      </div>
    </Page>
  );
}
