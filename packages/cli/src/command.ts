import { Command } from "commander";

const examplesOf = new WeakMap<Command, string[]>();

/** A command with `--json`, and with examples at the end of its help. An example leaves out the leading `shirase`. */
export function command(nameAndArguments: string, description: string, examples: string[]): Command {
  const [name, ...args] = nameAndArguments.split(" ");
  const made = new Command(name).description(description).option("--json", "print JSON, for scripts");
  for (const argument of args) made.argument(argument);
  return withExamples(made, examples);
}

/** Commands on one subject. With none named, the first runs. */
export function group(name: string, description: string, members: Command[]): Command {
  const made = new Command(name).description(description);
  for (const member of members) made.addCommand(member, { isDefault: member === members[0] });
  return withExamples(
    made,
    members.flatMap((member) => examplesOf.get(member) ?? []),
  );
}

export function withExamples(made: Command, examples: string[]): Command {
  examplesOf.set(made, examples);
  return made.addHelpText("after", `\nExamples:\n${examples.map((example) => `  shirase ${example}`).join("\n")}`);
}
