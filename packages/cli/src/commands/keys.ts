import type { ApiKey } from "@shirase/sdk";
import { type Command, Option } from "commander";
import { connect } from "../client.ts";
import { command, group } from "../command.ts";
import { once } from "../flags.ts";
import { type ListFlags, showList, withPaging } from "../listing.ts";
import { clipped, note, show, time } from "../output.ts";

export function keysCommand(): Command {
  const list = withPaging(command("list", "List the app's API keys", ["keys"])).action(async (flags: ListFlags) => {
    const { keys } = connect();
    await showList(flags, "keys", (paging) => keys.list(paging), {
      id: (row) => row.id,
      name: (row) => clipped(row.name),
      scope: (row) => row.scope,
      "last used": (row) => time(row.lastUsedAt),
      expires: (row) => time(row.expiresAt),
      key: (row) => row.hint,
    });
  });

  const create = command("create", "Make a key, and print it alone on stdout", ["keys create --name Server"])
    .requiredOption("--name <name>", "what it is for; required", once)
    .addOption(new Option("--scope <scope>").choices(["subscribe_only", "notify", "full"]).default("notify"))
    .option("--expires-at <time>", "when it stops working, such as 2030-01-31T00:00:00Z", once)
    .action(async (flags: Pick<ApiKey, "name" | "scope"> & { expiresAt?: string; json?: boolean }) => {
      const created = await connect().keys.create({ name: flags.name, scope: flags.scope, expiresAt: flags.expiresAt });
      const { id, scope } = created;
      if (!flags.json)
        note(`Made ${id}, with the scope ${scope}.${scope === "subscribe_only" ? "" : " It is shown only now."}`);
      show(flags, created, ({ key }) => [key]);
    });

  const revoke = command("revoke <id>", "Revoke a key at once", ["keys revoke key_123"])
    .alias("delete")
    .action(async (id: string, flags: { json?: boolean }) => {
      // The id goes into a URL, and so into logs.
      if (/^[sp]k_/.test(id)) throw new Error("That is the key itself. Give its id, which `shirase keys` lists.");
      await connect().keys.delete(id);
      show(flags, { id, deleted: true }, () => [`Revoked ${id}.`]);
    });

  return group("keys", "List, make and revoke API keys", [list, create, revoke]);
}
