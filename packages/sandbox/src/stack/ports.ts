import { setTimeout } from "node:timers/promises";
import { freePort, isPortBusy } from "../loopback.ts";
import type { DataFolder } from "./data-folder.ts";

/** A stack that was killed a moment ago may still be letting go of its ports. */
const PATIENCE_MS = 1500;

export async function requireFreePort(port: number): Promise<void> {
  if (await staysBusy(port)) throw portInUse(port);
}

export function portInUse(port: number): Error {
  return new Error(`Port ${port} is already in use. Stop what is using it, or choose another with --port.`);
}

/**
 * Two stacks would corrupt one database. A live process id alone does not prove that the last one still runs, since
 * ids are reused and a killed process may linger unreaped, so its push service must also be holding its port.
 */
export async function requireUnusedFolder({ path, state: { owner, ports } }: DataFolder): Promise<void> {
  if (owner?.path === path && ports.push && (await staysBusy(ports.push)) && isAlive(owner.pid)) {
    throw new Error(`Another stack (process ${owner.pid}) is using ${path}. Stop it, or choose another --data.`);
  }
}

async function staysBusy(port: number): Promise<boolean> {
  for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await setTimeout(50)) {
    try {
      await freePort(port);
      return false;
    } catch (error) {
      if (!isPortBusy(error)) throw new Error(`Cannot listen on port ${port}: ${(error as Error).message}`);
    }
  }
  return true;
}

export function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}
