import type { EmailChange } from "@shirase/contract/accounts";
import type { ReactNode } from "react";
import { DialogButton } from "../../components/dialog.tsx";
import { TextField } from "../../components/fields.tsx";
import { Form, type Values } from "../../components/form.tsx";
import { Card } from "../../components/page.tsx";
import { useLoginOptions, useMember } from "../../current-member.ts";
import { ConfirmIdentity, identityOf, notEmailed, postAuth } from "./credentials.tsx";

export function VerifyAddress(): ReactNode {
  const { email, emailVerified } = useMember().account;
  const canEmail = useLoginOptions().data?.email;
  const resend = async (): Promise<void> => {
    const { emailed } = await postAuth<{ emailed?: boolean }>("/send-verification-email", { email });
    if (!emailed) throw notEmailed();
  };
  if (emailVerified || !canEmail) return null;
  const form = <Form submit="Send the link" variant="plain" done={`A link was sent to ${email}`} onSubmit={resend} />;
  return <Card title="Your address is not verified yet">{form}</Card>;
}

export function Address(): ReactNode {
  const { email } = useMember().account;
  const change = async (values: Values): Promise<string> => {
    const newEmail = values.text("newEmail");
    const { changed, emailed } = await postAuth<EmailChange>("/change-email", { newEmail, ...identityOf(values) });
    if (changed) return "Your address was changed";
    if (!emailed) throw notEmailed();
    return `A link was sent to ${newEmail}. Your address changes when you open it.`;
  };
  const button = (
    <DialogButton
      label="Change the address"
      title="Change your e-mail address"
      submit="Continue"
      onSubmit={change}
      done={(message) => message}
    >
      <TextField label="New e-mail address" name="newEmail" type="email" autoComplete="email" />
      <ConfirmIdentity />
    </DialogButton>
  );
  return <Card title="E-mail address" description={email} actions={button} />;
}
