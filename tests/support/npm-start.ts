import { spawn } from "node:child_process";
import { once } from "node:events";
import { ROOT } from "../../scripts/build/parts.ts";

export interface NpmStart {
  stdout: string;
  stderr: string;
  /** Resolves to npm's exit code once nothing holds its output open. */
  ended: Promise<number | null>;
  /** Waits for stdout to match, and rejects with the output if the command ends first. */
  printed(pattern: RegExp): Promise<RegExpExecArray>;
  /** Signals the whole process group, as a terminal does, or npm alone, as a supervisor does. */
  signal(name: NodeJS.Signals, target?: "group" | "npm"): void;
}

/** `npm start` as a person or a script runs it, in a process group of its own. */
export function npmStart(...flags: string[]): NpmStart {
  return npmRun("start", flags);
}

export function npmRun(script: string, flags: string[], env: Record<string, string> = {}): NpmStart {
  const options = { cwd: ROOT, detached: true, env: { ...process.env, ...env } };
  const child = spawn("npm", ["run", script, "--silent", "--", ...flags], options);
  const pid = child.pid as number;
  const run: NpmStart = {
    stdout: "",
    stderr: "",
    ended: once(child, "close").then(([code]) => code),
    async printed(pattern) {
      const failure = run.ended.then(
        (code) => new Error(`npm run ${script} ended with ${code}:\n${run.stdout}${run.stderr}`),
      );
      for (;;) {
        const match = pattern.exec(run.stdout);
        if (match) return match;
        const next = await Promise.race([once(child.stdout, "data"), failure]);
        if (next instanceof Error) throw next;
      }
    },
    signal(name, target = "group") {
      try {
        process.kill(target === "group" ? -pid : pid, name);
      } catch (error) {
        if ((error as NodeJS.ErrnoException).code !== "ESRCH") throw error;
      }
    },
  };
  for (const name of ["stdout", "stderr"] as const) {
    child[name].setEncoding("utf8").on("data", (text) => {
      run[name] += text;
    });
  }
  return run;
}
