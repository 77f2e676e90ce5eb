import { createReadStream } from "node:fs";
import { buffer } from "node:stream/consumers";
import { keyFileText, LARGEST_KEY_FILE } from "@shirase/migrate/key-file";
import type { Command } from "commander";
import { connect } from "../client.ts";
import { command, group } from "../command.ts";
import { once } from "../flags.ts";
import { counted, note, show, table } from "../output.ts";

interface Flags {
  publicKey?: string;
  replaces?: string;
  json?: boolean;
}

/** A key is never an argument, which others can see in the list of processes. Nor is a mistaken one repeated. */
async function readKeyFile(path: string | undefined): Promise<string> {
  if (!path && process.stdin.isTTY) throw new Error("Name the file that holds the private key, or pipe the key in.");
  const bytes = await buffer(path ? createReadStream(path, { end: LARGEST_KEY_FILE }) : process.stdin).catch(() => {
    throw new Error("That file cannot be read. Name the file that holds the private key, or pipe the key in.");
  });
  return keyFileText(bytes);
}

export function vapidCommand(): Command {
  const list = command("list", "List the keys, with the devices that remain on each", ["vapid"]).action(
    async (flags: Flags) =>
      show(flags, await connect().vapidKeys.list(), ({ data }) =>
        table(data, {
          status: (key) => (key.current ? "current" : "earlier"),
          origin: (key) => (key.imported ? "imported" : "made here"),
          devices: (key) => key.subscribers,
          "public key": (key) => key.publicKey,
        }),
      ),
  );

  const bring = command("import [file]", "Import a private key from a file or stdin, and make it current", [
    "vapid import private_key.pem",
  ])
    .option("--public-key <key>", "check that it is the other half of this one", once)
    .option("--replaces <public-key>", "move the devices that were imported under this wrong key", once)
    .action(async (path: string | undefined, flags: Flags) => {
      const { vapidKeys } = connect();
      const privateKey = await readKeyFile(path === "-" ? undefined : path);
      const imported = await vapidKeys.import({ privateKey, publicKey: flags.publicKey, replaces: flags.replaces });
      show(flags, imported, ({ publicKey, adopted }) => [
        `The current key is ${publicKey}`,
        ...(adopted > 0 ? [`It is now used for ${counted(adopted, "device")} imported before it.`] : []),
      ]);
      for (const key of flags.replaces ? [] : (await vapidKeys.list()).data) {
        if (key.current || !key.imported || key.subscribers === 0) continue;
        const devices = counted(key.subscribers, "device");
        note(`An earlier import's key still has ${devices}. If it was the wrong one, add --replaces ${key.publicKey}`);
      }
    });

  const rotate = command("rotate", "Make a new key current", ["vapid rotate"]).action(async (flags: Flags) =>
    show(flags, await connect().vapidKeys.rotate(), ({ publicKey }) => [
      `The current key is ${publicKey}`,
      "Each device is sent under its earlier key until its next visit moves it.",
    ]),
  );

  const take = command("export", "Print each pair as a line of JSON that `shirase import` reads", [
    "vapid export",
  ]).action(async (flags: Flags) =>
    show(flags, await connect().exports.vapidKeys(), ({ data }) =>
      data.map((pair) => JSON.stringify({ shirase: "vapidKey", ...pair })),
    ),
  );

  return group("vapid", "List, import, rotate and export VAPID keys", [list, bring, rotate, take]);
}
