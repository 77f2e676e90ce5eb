import type { Vars } from "@shirase/contract/templating";
import type { ComponentProps, ReactNode } from "react";
import { fieldFault } from "../../api/client.ts";
import { TextArea } from "../../components/fields.tsx";

export function LiquidHint(): ReactNode {
  return (
    <>
      Write <code>{'{{ user.name | default: "there" }}'}</code> in a title, a message, a link or a button.
    </>
  );
}

export function isVars(vars: unknown): vars is Vars {
  return typeof vars === "object" && vars !== null && !Array.isArray(vars);
}

/** What is no JSON yet is passed on as typed, so that a draft keeps it. `checkVars` refuses it. */
export function parseVars(text: string): Vars {
  try {
    const vars: unknown = JSON.parse(text || "{}");
    return isVars(vars) ? vars : (text as never);
  } catch {
    return text as never;
  }
}

export const VARS_RULE = 'must be a JSON object, such as {"discount": "20%"}';

export function checkVars(vars: unknown): void {
  if (vars !== undefined && !isVars(vars)) throw fieldFault("vars", VARS_RULE);
}

type VarsFieldProps = ComponentProps<typeof TextArea> & { initial?: Vars | string };

export function VarsField({ initial = {}, ...field }: VarsFieldProps): ReactNode {
  const text = isVars(initial) ? JSON.stringify(initial, null, 2) : initial;
  return (
    <TextArea
      optional
      rows={2}
      spellCheck={false}
      placeholder='{"discount": "20%"}'
      defaultValue={text === "{}" ? "" : text}
      {...field}
    />
  );
}
