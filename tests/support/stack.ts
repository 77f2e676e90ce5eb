import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { VirtualDevice } from "../../packages/sandbox/src/push-service/virtual-device.ts";
import { bodyOf } from "../../packages/sandbox/src/stack/http.ts";
import type { Email } from "../../packages/sandbox/src/stack/mailbox.ts";
import { type Stack, type StackOptions, startStack } from "../../packages/sandbox/src/stack.ts";
import { build, ROOT } from "../../scripts/build/parts.ts";

export interface TestStack extends Stack {
  emails: Email[];
  /** The lines that the Workers have logged. With SHOW_LOGS=1 they are printed too. */
  logs: string[];
  /** Makes a virtual device and registers it, with further fields such as `userId`, `tags` or `locale`. */
  subscribe(fields?: object): Promise<VirtualDevice & { id: string }>;
}

export async function subscribeTo(stack: Stack, fields?: object): ReturnType<TestStack["subscribe"]> {
  const { publicKey } = bodyOf(await stack.api<{ publicKey: string }>("GET", "/vapid-public-key"));
  const device = stack.push.addDevice(publicKey);
  const reply = await stack.api<{ id: string }>("POST", "/subscriptions", { ...device.subscription, ...fields });
  return { ...device, id: bodyOf(reply).id };
}

/** A stack in this process, on a free port. Cron fires only on `tick()`. Unless given `data`, it keeps nothing. */
export async function startTestStack(
  options: Partial<Pick<StackOptions, "vars" | "plan" | "data" | "databases" | "port">> = {},
): Promise<TestStack> {
  await build();
  const data = options.data ?? mkdtempSync(join(tmpdir(), "shirase-test-"));
  const discard = (): void => void (options.data ?? rmSync(data, { recursive: true, force: true }));
  const emails: Email[] = [];
  const logs: string[] = [];
  const stack = await startStack({
    root: ROOT,
    data,
    databases: options.databases,
    port: options.port ?? 0,
    plan: options.plan ?? "pro",
    vars: options.vars ?? {},
    onEmail: (email) => emails.push(email),
    onLog(line) {
      logs.push(line);
      if (process.env.SHOW_LOGS) console.error(line);
    },
    onCrash: () => console.error(`workerd ended. Its last lines:\n${logs.slice(-20).join("\n")}`),
  }).catch((error: Error) => {
    discard();
    throw new Error([error.message, ...logs].join("\n"), { cause: error });
  });

  return {
    ...stack,
    emails,
    logs,
    subscribe: (fields) => subscribeTo(stack, fields),
    async stop() {
      await stack.stop();
      discard();
    },
  };
}
