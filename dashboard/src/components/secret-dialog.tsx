import type { ReactNode } from "react";
import { Button } from "./button.tsx";
import { CopyBlock } from "./copy.tsx";
import { Dialog } from "./dialog.tsx";

interface SecretDialogProps {
  name: string;
  secret: string;
  onClose: () => void;
  children: ReactNode;
}

export function SecretDialog({ name, secret, onClose, children }: SecretDialogProps): ReactNode {
  return (
    <Dialog title={`Copy your ${name}`} onClose={onClose}>
      <p>{children}</p>
      <CopyBlock label={`the ${name}`} text={secret} />
      <div className="row">
        <Button variant="primary" onClick={onClose}>
          Done
        </Button>
      </div>
    </Dialog>
  );
}
