import { ask } from "../ask.ts";
import { note } from "../output.ts";

/** Says what is wrong with an answer, if anything. */
export type Check = (answer: string) => string | undefined;

/** Asks until the answer is good, so that a slip does not cost the answers before it. */
export async function insist(
  kind: "text" | "password",
  message: string,
  instead: string,
  check: Check,
): Promise<string> {
  for (;;) {
    const answer = await ask(kind, message, instead);
    const problem = check(answer);
    if (!problem) return answer;
    note(problem);
  }
}
