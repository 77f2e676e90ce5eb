/** What the browser, the site or the person put in the way. */
export type ProblemCode =
  | "UNSUPPORTED"
  | "INSECURE_ORIGIN"
  | "NEEDS_HOME_SCREEN"
  | "BLOCKED"
  | "DISMISSED"
  | "NEEDS_CLICK"
  | "WORKER_MISSING"
  | "WORKER_WRONG_TYPE"
  | "WORKER_FAILED"
  | "PUSH_SERVICE_ERROR"
  | "NETWORK_ERROR"
  | "NOT_IDENTIFIED";

/** The message is for the developer. `explain()` has the words for a visitor. */
export class ShiraseError extends Error {
  /** A `ProblemCode`, or one of the API's error codes, such as `PLAN_LIMIT_EXCEEDED`. */
  declare code: ProblemCode | (string & {});
  /** The fields that the API refused. */
  declare issues?: { path: string; message: string }[];

  constructor(code: ShiraseError["code"], message: string, issues?: ShiraseError["issues"]) {
    super(message);
    Object.assign(this, { name: "ShiraseError", code, issues });
  }
}
