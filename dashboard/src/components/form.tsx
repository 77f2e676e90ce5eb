import type { Issue } from "@shirase/contract/errors";
import { useMutation } from "@tanstack/react-query";
import { createContext, type ReactNode, use, useEffect, useRef } from "react";
import { ApiError } from "../api/client.ts";
import { splitList } from "../format.ts";
import { Button, type Variant } from "./button.tsx";
import { ErrorNotice } from "./states.tsx";
import { toast } from "./toast.tsx";

export interface Values {
  /** Trimmed. Empty when there is no such field. */
  text(name: string): string;
  /** Trimmed, and undefined when empty, so that JSON leaves it out. */
  optional(name: string): string | undefined;
  /** Items separated by commas or lines. If it still shows `before`, an item with a comma in it stays whole. */
  list(name: string, before?: string[]): string[];
  checked(name: string): boolean;
  /** The values of the checked boxes of this name. */
  all(name: string): string[];
  data: FormData;
}

function valuesOf(form: HTMLFormElement, submitter?: HTMLElement | null): Values {
  const data = new FormData(form, submitter);
  const text = (name: string): string => String(data.get(name) ?? "").trim();
  return {
    text,
    optional: (name) => text(name) || undefined,
    list: (name, before) => (before?.join(", ") === text(name) ? before : splitList(text(name))),
    checked: (name) => data.has(name),
    all: (name) => data.getAll(name).map(String),
    data,
  };
}

const IssuesContext = createContext<Issue[]>([]);

function isAbout({ path }: Issue, name: string): boolean {
  return path === name || path.startsWith(`${name}.`);
}

/** What the API found wrong with a field. A field is named by its path in the request's body. */
export function useIssue(name: string | undefined): Issue | undefined {
  return use(IssuesContext).find((issue) => name !== undefined && isAbout(issue, name));
}

export interface FormProps {
  /** Throws an `ApiError` to refuse. What was typed stays either way. */
  onSubmit: (values: Values) => unknown;
  /** The button's label. */
  submit: ReactNode;
  variant?: Variant;
  /** A toast for when it worked. */
  done?: string;
  /** Further buttons. */
  secondary?: ReactNode;
  readOnly?: boolean;
  /** Called with the values whenever a field is edited, added or removed. */
  onValues?: (values: Values) => void;
  children?: ReactNode;
}

export function Form(props: FormProps): ReactNode {
  const { onSubmit, submit, variant = "primary", done, secondary, readOnly, onValues, children } = props;
  const ref = useRef<HTMLFormElement>(null);
  // State is a render behind, and the second click of a double click can come sooner.
  const underWay = useRef(false);
  const { mutate, error, isPending } = useMutation({
    mutationFn: async (values: Values) => onSubmit(values),
    onSuccess: () => done && toast(done),
    onSettled: () => {
      underWay.current = false;
    },
  });

  useEffect(() => {
    const atFault = error ? [...(ref.current?.querySelectorAll<HTMLElement>("[aria-invalid=true]") ?? [])] : [];
    for (const field of atFault) field.closest("details")?.setAttribute("open", "");
    atFault[0]?.focus();
    // A long form's buttons stay in view while its end, where other refusals stand, does not.
    if (error && !atFault[0]) ref.current?.querySelector("[role=alert]")?.scrollIntoView({ block: "nearest" });
  }, [error]);

  useEffect(() => {
    const form = ref.current;
    if (!form || !onValues) return;
    let last: string | undefined;
    const report = (): void => {
      const values = valuesOf(form);
      const now = JSON.stringify([...values.data]);
      if (now !== last) onValues(values);
      last = now;
    };
    const observer = new MutationObserver(report);
    observer.observe(form, { childList: true, subtree: true });
    // On the document, so that React has seen the event before this renders anything.
    document.addEventListener("input", report);
    report();
    return () => {
      observer.disconnect();
      document.removeEventListener("input", report);
    };
  }, [onValues]);

  const issues = (error instanceof ApiError && error.details.issues) || [];
  const names = [...(ref.current?.elements ?? [])].map((element) => element.getAttribute("name") ?? "");
  const allBesideFields = issues.length > 0 && issues.every((issue) => names.some((name) => isAbout(issue, name)));

  return (
    <form
      ref={ref}
      className="stack"
      noValidate
      onSubmit={(event) => {
        event.preventDefault();
        if (underWay.current) return;
        underWay.current = true;
        mutate(valuesOf(event.currentTarget, event.nativeEvent.submitter));
      }}
    >
      {children && (
        <fieldset className="stack" disabled={readOnly}>
          <IssuesContext value={issues}>{children}</IssuesContext>
        </fieldset>
      )}
      {error && !allBesideFields && <ErrorNotice error={error} />}
      {!readOnly && (
        <div className="row buttons">
          <Button type="submit" variant={variant} busy={isPending}>
            {submit}
          </Button>
          {secondary}
        </div>
      )}
    </form>
  );
}
