import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { describe, test } from "vitest";

export interface BrowserSearch {
  name: string;
  /** The environment variable that overrides the search. */
  variable: string;
  commands: string[];
  /** Debian's, where they are not named as the first command is. */
  packages?: string;
  macPath?: string;
}

export function findBrowser({ variable, commands, macPath }: BrowserSearch): string | undefined {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const onPath = commands.flatMap((command) => folders.map((folder) => join(folder, command)));
  const chosen = process.env[variable];
  return (chosen ? [chosen] : [...onPath, macPath]).find((path) => path && existsSync(path));
}

/** A `describe` that says what it skips when the browser is missing, and fails instead under CI=true. */
export function describeWith(search: BrowserSearch): (title: string, body: () => void) => void {
  return (title, body) => {
    if (findBrowser(search)) return void describe(title, body);
    const advice = `${search.name} was not found. Install it (apt-get install ${search.packages ?? search.commands[0]}) or set ${search.variable} to its executable.`;
    if (process.env.CI === "true") {
      return test(title, () => {
        throw new Error(advice);
      });
    }
    process.stderr.write(`Skipped "${title}": ${advice}\n`);
    describe.skip(title, body);
  };
}
