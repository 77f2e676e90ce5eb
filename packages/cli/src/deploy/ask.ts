import { isCancel, password, select, text } from "@clack/prompts";

/** Says what is wrong with an answer, if anything. */
export type Check = (answer: string) => string | undefined;

// Questions go to stderr, so that --json keeps stdout to itself.
const output = process.stderr;

export const canAsk = (): boolean => Boolean(process.stdin.isTTY && output.isTTY);

/** `otherwise` tells someone without a terminal how to give the answer. */
async function ask(otherwise: string, prompt: () => Promise<string | symbol>): Promise<string> {
  if (!canAsk()) throw new Error(otherwise);
  const answer = await prompt();
  if (isCancel(answer)) throw new Error("Canceled. Run `shirase deploy` again to go on.");
  return answer as string;
}

export function askText(message: string, otherwise: string, check: Check): Promise<string> {
  return ask(otherwise, () => text({ message, output, validate: (answer) => check(answer ?? "") }));
}

export function askSecret(message: string, otherwise: string, check: Check): Promise<string> {
  return ask(otherwise, () => password({ message, output, validate: (answer) => check(answer ?? "") }));
}

export function askChoice(
  message: string,
  otherwise: string,
  options: { value: string; label: string }[],
): Promise<string> {
  return ask(otherwise, () => select({ message, output, options }));
}
