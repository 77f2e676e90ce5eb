import { X } from "lucide-react";
import { type ReactNode, useId, useLayoutEffect, useRef, useState } from "react";
import { Button, type Variant } from "./button.tsx";
import { Form, type FormProps } from "./form.tsx";

interface DialogProps {
  title: string;
  onClose: () => void;
  children: ReactNode;
}

/** Open for as long as it is rendered. The browser holds the focus inside it and closes it on Escape. */
export function Dialog({ title, onClose, children }: DialogProps): ReactNode {
  const ref = useRef<HTMLDialogElement>(null);
  const id = useId();
  useLayoutEffect(() => {
    const dialog = ref.current;
    dialog?.showModal();
    // Only closing, not removal, gives the focus back to what opened it.
    return () => dialog?.close();
  }, []);
  return (
    <dialog ref={ref} aria-labelledby={id} onClose={onClose}>
      <div className="stack">
        <h2 id={id}>{title}</h2>
        {children}
      </div>
      <button type="button" className="button quiet close" aria-label="Close" onClick={onClose}>
        <X />
      </button>
    </dialog>
  );
}

export type FormDialogProps = FormProps & { title: string };

/** Closes when `onSubmit` has succeeded. */
export function FormDialog({
  title,
  onClose,
  onSubmit,
  ...form
}: FormDialogProps & { onClose: () => void }): ReactNode {
  return (
    <Dialog title={title} onClose={onClose}>
      <Form
        {...form}
        secondary={<Button onClick={onClose}>Go back</Button>}
        onSubmit={async (values) => {
          await onSubmit(values);
          onClose();
        }}
      />
    </Dialog>
  );
}

interface DialogButtonProps extends FormDialogProps {
  label: ReactNode;
  /** The look of the button that opens it. `variant` is that of the one that submits. */
  opener?: Variant;
}

/** A button that asks first: for a confirmation, or for a few fields. */
export function DialogButton({ label, opener, ...dialog }: DialogButtonProps): ReactNode {
  const [open, setOpen] = useState(false);
  return (
    <>
      <Button variant={opener} onClick={() => setOpen(true)}>
        {label}
      </Button>
      {open && <FormDialog {...dialog} onClose={() => setOpen(false)} />}
    </>
  );
}
