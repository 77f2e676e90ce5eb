import { Command } from "commander";

const examplesOf = new WeakMap<Command, string[]>();

/** A command with `--json`, and with examples at the end of its help. An example leaves out the leading `shirase`. */
export function command(nameAndArguments: string, description: string, examples: string[]): Command {
  const [name, ...args] = nameAndArguments.split(" ");
  const made = new Command(name).description(description).option("--json", "print JSON, for scripts");
  for (const argument of args) made.argument(argument);
  return withExamples(made, examples);
}

/** Commands on one subject. With none named the first runs, so that one takes no arguments. */
export function group(name: string, description: string, members: Command[]): Command {
  const made = new Command(name).description(description);
  for (const member of members) made.addCommand(member, { isDefault: member === members[0] });
  const names = members.map((member) => member.name());
  made.hook("preSubcommand", ({ args: [word = "-"] }, chosen) => {
    // Commander would hand a mistyped name to the first command, as an argument.
    if (word.startsWith("-") || [chosen.name(), ...chosen.aliases()].includes(word)) return;
    throw new Error(`${name} has no command '${word}'. It has ${names.join(", ")}.`);
  });
  made.addHelpText("after", `\nWith no command, ${names[0]} runs. For its options: shirase ${name} ${names[0]} --help`);
  return withExamples(
    made,
    members.flatMap((member) => examplesOf.get(member) ?? []),
  );
}

export function withExamples(made: Command, examples: string[]): Command {
  examplesOf.set(made, examples);
  return made.addHelpText("after", `\nExamples:\n${examples.map((example) => `  shirase ${example}`).join("\n")}`);
}
