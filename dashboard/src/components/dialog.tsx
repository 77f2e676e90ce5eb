import { useLocation } from "@tanstack/react-router";
import { X } from "lucide-react";
import {
  createContext,
  type Dispatch,
  type ReactElement,
  type ReactNode,
  type SetStateAction,
  use,
  useEffect,
  useId,
  useLayoutEffect,
  useRef,
  useState,
} from "react";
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

export type FormDialogProps<Result> = FormProps<Result> & { title: string };

/** Closes when `onSubmit` has succeeded. */
export function FormDialog<Result>({
  title,
  onClose,
  ...form
}: FormDialogProps<Result> & { onClose: () => void }): ReactNode {
  return (
    <Dialog title={title} onClose={onClose}>
      <Form {...form} secondary={<Button onClick={onClose}>Go back</Button>} onSuccess={onClose} />
    </Dialog>
  );
}

type OpenDialog = ReactElement<{ onClose: () => void }>;

const HostContext = createContext<Dispatch<SetStateAction<OpenDialog | undefined>>>(() => {
  throw new Error("DialogButton works only inside a DialogHost.");
});

/** Holds the dialog of a `DialogButton`, so that it keeps its text when its row or its button goes. */
export function DialogHost({ children }: { children: ReactNode }): ReactNode {
  const [dialog, setDialog] = useState<OpenDialog>();
  const page = useLocation({ select: ({ pathname, state }) => `${state.__TSR_index} ${pathname}` });
  // biome-ignore lint/correctness/useExhaustiveDependencies: only going to another page closes it
  useEffect(() => dialog?.props.onClose(), [page]);
  return (
    <>
      <HostContext value={setDialog}>{children}</HostContext>
      {dialog}
    </>
  );
}

interface DialogButtonProps<Result> extends FormDialogProps<Result> {
  label: ReactNode;
  /** The look of the button that opens it. `variant` is that of the one that submits. */
  opener?: Variant;
}

/** A button that asks first: for a confirmation, or for a few fields. */
export function DialogButton<Result>({ label, opener, ...dialog }: DialogButtonProps<Result>): ReactNode {
  const [asked, setAsked] = useState<string>();
  const setDialog = use(HostContext);
  const id = useId();
  const close = (): void => {
    setAsked(undefined);
    // A slow response can arrive when another dialog is open.
    setDialog((shown) => (shown?.key === id ? undefined : shown));
  };
  useLayoutEffect(() => {
    // Another title is another question: an open "Pause?" must not turn into "Resume?" under the pointer.
    if (asked === dialog.title) setDialog(<FormDialog key={id} {...dialog} onClose={close} />);
  });
  return (
    <Button variant={opener} onClick={() => setAsked(dialog.title)}>
      {label}
    </Button>
  );
}
