/** Asks in a terminal. Anywhere else it fails with `instead`, since a script would hang on a question. */
export async function ask(kind: "text" | "password", message: string, instead: string): Promise<string> {
  if (!process.stdin.isTTY) throw new Error(instead);
  const prompts = await import("@clack/prompts");
  const answer = await prompts[kind]({
    message,
    output: process.stderr,
    validate: (value) => (value?.trim() ? undefined : "This is needed."),
  });
  if (typeof answer !== "string") throw new Error("Canceled.");
  return answer;
}
