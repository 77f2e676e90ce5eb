import { type ReactNode, useState } from "react";
import { encode } from "uqr";
import { Button } from "../../components/button.tsx";
import { CopyBlock } from "../../components/copy.tsx";
import { Dialog, DialogButton, FormDialog } from "../../components/dialog.tsx";
import { TextField } from "../../components/fields.tsx";
import type { Values } from "../../components/form.tsx";
import { Badge, Card } from "../../components/page.tsx";
import { useMember } from "../../current-member.ts";
import { passwordOf, postAuth } from "./credentials.tsx";

interface Enrolment {
  totpURI: string;
  backupCodes: string[];
}

function QrCode({ text }: { text: string }): ReactNode {
  const { data, size } = encode(text, { border: 4 });
  const squares = data.flatMap((row, y) => row.flatMap((dark, x) => (dark ? `M${x} ${y}h1v1h-1z` : [])));
  return (
    <svg
      role="img"
      aria-label="The key as a QR code"
      viewBox={`0 0 ${size} ${size}`}
      width={200}
      shapeRendering="crispEdges"
    >
      <rect width={size} height={size} fill="white" />
      <path d={squares.join("")} fill="black" />
    </svg>
  );
}

function RecoveryCodes({ codes }: { codes: string[] }): ReactNode {
  return (
    <>
      <p>
        Keep these recovery codes somewhere safe. Each logs you in once without the app, and they are shown only now.
      </p>
      <CopyBlock label="the recovery codes" text={codes.join("\n")} />
    </>
  );
}

/** The recovery codes come before the last step, so that a lost response cannot leave it on without them. */
function Enrol({ totpURI, backupCodes, onClose }: Enrolment & { onClose: () => void }): ReactNode {
  return (
    <FormDialog
      title="Set up your authenticator app"
      submit="Turn it on"
      done="Two-factor login is on"
      onSubmit={(values) => postAuth("/two-factor/verify-totp", { code: values.text("code") })}
      onClose={onClose}
    >
      <p>Scan this with the app, or type the key into it.</p>
      <QrCode text={totpURI} />
      <CopyBlock label="the key" text={new URL(totpURI).searchParams.get("secret") ?? ""} />
      <RecoveryCodes codes={backupCodes} />
      <TextField label="The app's code" name="code" inputMode="numeric" autoComplete="one-time-code" />
    </FormDialog>
  );
}

function withPassword<Result>(path: string, values: Values): Promise<Result> {
  return postAuth(`/two-factor/${path}`, { password: passwordOf(values) });
}

export function TwoFactor(): ReactNode {
  const { twoFactorEnabled } = useMember().account;
  const [enrolment, setEnrolment] = useState<Enrolment>();
  const [codes, setCodes] = useState<string[]>();
  const password = <TextField label="Your password" name="password" type="password" autoComplete="current-password" />;
  const renew = async (values: Values): Promise<void> =>
    setCodes((await withPassword<Enrolment>("generate-backup-codes", values)).backupCodes);
  return (
    <Card
      title="Two-factor login"
      description="Logging in takes your password and a code from an authenticator app. GitHub no longer logs you in."
      actions={twoFactorEnabled && <Badge tone="good">On</Badge>}
    >
      <div className="row">
        {twoFactorEnabled ? (
          <>
            <DialogButton
              label="New recovery codes"
              title="Replace the recovery codes?"
              submit="Replace them"
              onSubmit={renew}
            >
              {password}
            </DialogButton>
            <DialogButton
              label="Turn off"
              title="Turn two-factor login off?"
              submit="Turn it off"
              variant="danger"
              done="Two-factor login is off"
              onSubmit={(values) => withPassword("disable", values)}
            >
              {password}
            </DialogButton>
          </>
        ) : (
          <DialogButton
            label="Turn on"
            title="Turn two-factor login on"
            submit="Continue"
            onSubmit={async (values) => setEnrolment(await withPassword("enable", values))}
          >
            {password}
          </DialogButton>
        )}
      </div>
      {enrolment && <Enrol {...enrolment} onClose={() => setEnrolment(undefined)} />}
      {codes && (
        <Dialog title="Your new recovery codes" onClose={() => setCodes(undefined)}>
          <RecoveryCodes codes={codes} />
          <Button onClick={() => setCodes(undefined)}>Done</Button>
        </Dialog>
      )}
    </Card>
  );
}
