import { Command } from "commander";

/** A command with `--json`, and with examples at the end of its help. An example leaves out the leading `shirase`. */
export function command(nameAndArguments: string, description: string, examples: string[]): Command {
  const [name, ...args] = nameAndArguments.split(" ");
  const made = new Command(name).description(description).option("--json", "print JSON, for scripts");
  for (const argument of args) made.argument(argument);
  return withExamples(made, examples);
}

export function withExamples(made: Command, examples: string[]): Command {
  return made.addHelpText("after", `\nExamples:\n${examples.map((example) => `  shirase ${example}`).join("\n")}`);
}
