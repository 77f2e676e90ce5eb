import { randomBytes } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, realpathSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";

const State = z.object({
  masterKey: z.string(),
  password: z.string(),
  databases: z.int().min(1).default(1),
  teamId: z.string().optional(),
  appId: z.string().optional(),
  keys: z.object({ subscribe: z.string(), notify: z.string(), full: z.string() }).optional(),
  /** The app's `siteUrl` as the stack last set it. Any other value is a person's choice, and stays. */
  siteUrl: z.string().optional(),
  ports: z.object({ push: z.int(), demo: z.int() }).partial().default({}),
  /** Where it last ran, for commands that work beside it. */
  address: z.object({ url: z.string(), publicUrl: z.string() }).optional(),
  /** The last process to run on this folder. */
  owner: z.object({ pid: z.int(), path: z.string() }).optional(),
});
export type State = z.output<typeof State>;

export interface DataFolder {
  path: string;
  state: State;
  save(changes: Partial<State>): void;
}

export function openDataFolder(given: string): DataFolder {
  try {
    // It holds secrets, and `shirase dev` makes it wherever it is run, which is often someone's repository.
    if (mkdirSync(given, { recursive: true })) writeFileSync(join(given, ".gitignore"), "*\n");
  } catch (error) {
    throw new Error(`Cannot keep data in ${given}: ${(error as Error).message}`);
  }
  const path = realpathSync(given);
  const file = join(path, "stack.json");
  const state = existsSync(file) ? readState(file) : newState(path, file);

  function save(changes: Partial<State>): void {
    // Renamed into place, because half a file would lose the master key, and with it every subscriber.
    const draft = `${file}.${process.pid}`;
    writeFileSync(draft, `${JSON.stringify(Object.assign(state, changes), null, 2)}\n`, { mode: 0o600, flush: true });
    renameSync(draft, file);
  }
  return { path, state, save };
}

function readState(file: string): State {
  try {
    return State.parse(JSON.parse(readFileSync(file, "utf8")));
  } catch (error) {
    const cause = error instanceof z.ZodError ? z.prettifyError(error) : (error as Error).message;
    throw new Error(`${file} cannot be read. Mend it, or delete its folder to start afresh.\n${cause}`);
  }
}

function newState(path: string, file: string): State {
  if (existsSync(join(path, "d1"))) {
    throw new Error(
      `${file} is missing, and held the key to the database beside it. Put it back, or choose another --data.`,
    );
  }
  return State.parse({ masterKey: randomBytes(32).toString("base64url"), password: randomBytes(9).toString("hex") });
}
