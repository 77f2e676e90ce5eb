import type { Issue } from "@shirase/contract/errors";
import { useMutation } from "@tanstack/react-query";
import { createContext, type ReactNode, use, useEffect, useRef, useState } from "react";
import { ApiError } from "../api/client.ts";
import { Button, type Variant } from "./button.tsx";
import {
  editedNames,
  type Fields,
  FormStateContext,
  inputIssues,
  setAll,
  type Values,
  valuesOf,
} from "./form-values.ts";
import { ErrorNotice } from "./states.tsx";
import { toast } from "./toast.tsx";

export type { Fields, Values };

const IssuesContext = createContext<Issue[]>([]);

function isAbout({ path }: Issue, name: string): boolean {
  return path === name || path.startsWith(`${name}.`);
}

/** What the API found wrong with a field. A field is named by its path in the request's body. */
export function useIssue(name: string | undefined): Issue | undefined {
  return use(IssuesContext).find((issue) => name !== undefined && isAbout(issue, name));
}

export interface FormProps<Result> {
  /** Throws an `ApiError` to refuse. What was typed stays either way. */
  onSubmit: (values: Values) => Result | Promise<Result>;
  /** The button's label. */
  submit: ReactNode;
  variant?: Variant;
  /** The toast, made from what `onSubmit` returned. Plain text is for a request that can succeed in only one way. */
  done?: string | ((result: Result) => string);
  /** It changes something that exists: untouched fields follow the server, and are not sent. See `values.changes`. */
  editing?: boolean;
  onSuccess?: () => void;
  /** Further buttons. */
  secondary?: ReactNode;
  readOnly?: boolean;
  /** Called with the values whenever a field is edited, added or removed. */
  onValues?: (values: Values) => void;
  children?: ReactNode;
}

export function Form<Result>(props: FormProps<Result>): ReactNode {
  const { onSubmit, submit, variant = "primary", done, editing, secondary, readOnly, onValues, children } = props;
  const ref = useRef<HTMLFormElement>(null);
  // State is a render behind, and the second click of a double click can come sooner.
  const underWay = useRef(false);
  const [state] = useState({ form: ref, baseline: new FormData() });
  const { baseline } = state;
  const { mutate, error, isPending } = useMutation({
    mutationFn: async ({ values, issues }: { values: Values; issues: Issue[] }) => {
      if (issues.length > 0) throw new ApiError(400, "A field is not filled in correctly.", { issues });
      const edited = editing ? editedNames(values) : [];
      if (editing && edited.length === 0) return "Nothing was changed";
      const result = await onSubmit(values);
      for (const name of edited) setAll(baseline, name, values.data.getAll(name));
      return typeof done === "function" ? done(result) : done;
    },
    onSuccess: (message) => {
      if (message) toast(message);
      props.onSuccess?.();
    },
    onSettled: () => {
      underWay.current = false;
    },
  });

  useEffect(() => {
    const atFault = error ? [...(ref.current?.querySelectorAll<HTMLElement>("[name][aria-invalid=true]") ?? [])] : [];
    // A checkbox or a choice has its message, but is not marked as invalid.
    const folds = error ? ref.current?.querySelectorAll("details:has([aria-invalid=true], [role=alert])") : [];
    for (const fold of folds ?? []) fold.setAttribute("open", "");
    atFault[0]?.focus();
    // The message stands below its field, where the buttons that stay in view would cover it.
    atFault[0]?.scrollIntoView({ block: "center" });
    // A long form's buttons stay in view while its end, where other refusals stand, does not.
    if (error && !atFault[0]) ref.current?.querySelector("[role=alert]")?.scrollIntoView({ block: "nearest" });
  }, [error]);

  useEffect(() => {
    const form = ref.current;
    if (!form || !onValues) return;
    let last: string | undefined;
    const report = (): void => {
      const values = valuesOf(new FormData(form), baseline);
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
  }, [onValues, baseline]);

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
        const data = new FormData(event.currentTarget, event.nativeEvent.submitter);
        mutate({ values: valuesOf(data, baseline), issues: inputIssues(event.currentTarget) });
      }}
    >
      {children && (
        <fieldset className="stack" disabled={readOnly}>
          <FormStateContext value={editing ? state : null}>
            <IssuesContext value={issues}>{children}</IssuesContext>
          </FormStateContext>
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
