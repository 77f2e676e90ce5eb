import type { z } from "zod";
import { type ErrorCode, fieldError, type Issue, ShiraseError } from "./errors.ts";
import { issueMessage } from "./issue-messages.ts";
import { dropNullFields } from "./null-fields.ts";
import { shortened } from "./shortened.ts";

const ISSUES_SHOWN = 10;

interface Finding extends Issue {
  code: ErrorCode;
}

/** Options for a zod refinement whose failure has an error code of its own. */
export function refusal(code: ErrorCode, message: string): { message: string; params: { code: ErrorCode } } {
  return { message, params: { code } };
}

function findings(issue: z.core.$ZodIssue, whole: string): Finding[] {
  const pathTo = (...rest: string[]): string => [...issue.path, ...rest].join(".") || whole;
  if (issue.code === "unrecognized_keys") {
    return issue.keys.map((key) => ({
      code: "INVALID_INPUT",
      path: pathTo(key),
      message: "is not a known field. Check its spelling",
    }));
  }
  if (issue.code === "custom") {
    return [{ code: issue.params?.code ?? "INVALID_INPUT", path: pathTo(), message: issue.message }];
  }
  if (issue.input === undefined) return [{ code: "MISSING_FIELDS", path: pathTo(), message: "is required" }];
  const message = issue.code === "invalid_key" ? (issue.issues[0]?.message ?? issue.message) : issue.message;
  return [{ code: "INVALID_INPUT", path: pathTo(), message }];
}

/** Parses input, or throws the error that names each field at fault. `whole` names the input itself. */
export function parse<Schema extends z.ZodType>(schema: Schema, input: unknown, whole = "body"): z.output<Schema> {
  const { value, cut } = shortened(schema, input);
  const result = schema.safeParse(dropNullFields(schema, value), { reportInput: true, error: issueMessage });
  if (result.success && cut[0]) throw fieldError("INVALID_INPUT", cut[0].join(".") || whole, "has too many items");
  if (result.success) return result.data;

  const found = result.error.issues.flatMap((issue) => findings(issue, whole)).slice(0, ISSUES_SHOWN);
  const issues = found.map(({ path, message }) => ({ path, message }));
  const summary = issues.map(({ path, message }) => `${path}: ${message}`).join("; ");
  throw new ShiraseError(found[0]?.code ?? "INVALID_INPUT", summary, { issues });
}
