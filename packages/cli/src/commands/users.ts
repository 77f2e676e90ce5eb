import { wholeUserExport } from "@shirase/contract/whole-user-export";
import type { InboxQuery } from "@shirase/sdk";
import type { Command } from "commander";
import { type AttributeFlags, changeOf, describeProfile, withAttributeFlags } from "../attribute-flags.ts";
import { connect } from "../client.ts";
import { command, group } from "../command.ts";
import { once } from "../flags.ts";
import { type ListFlags, showList, withPaging } from "../listing.ts";
import { clipped, show, time } from "../output.ts";

export function usersCommand(): Command {
  const exportOne = command("export <id>", "Print all that is held on a user, as JSON", [
    "users export u_42 > u_42.json",
  ]).action(async (id: string) => {
    const { users } = connect();
    show({ json: true }, await wholeUserExport((cursor) => users.export(id, { cursor })), () => []);
  });

  const erase = command("erase <id>", "Erase a user with their devices, reminders and inbox", [
    "users erase u_42",
  ]).action(async (id: string, flags: { json?: boolean }) => {
    await connect().users.delete(id);
    show(flags, { id, erased: true }, () => [`Nothing is held on ${id} now.`]);
  });

  const list = withPaging(command("list", "List users by id", ["users --search u_4"]))
    .option("--search <text>", "the beginning of an id", once)
    .action(async (flags: ListFlags & { search?: string }) => {
      const { users } = connect();
      await showList(flags, "users", (paging) => users.list({ search: flags.search, ...paging }), {
        user: (row) => clipped(row.id),
        tags: (row) => clipped(row.tags.join(", ")) || null,
        "first seen": (row) => time(row.createdAt),
      });
    });

  const inbox = withPaging(command("inbox <id>", "List a user's inbox entries", ["users inbox u_42 --unread"]))
    .option("--unread", "only the unread ones")
    .option("--archived", "the archived ones in place of the others")
    .option("--category <name>", "only this category", once)
    .action(async (id: string, flags: ListFlags & Pick<InboxQuery, "unread" | "archived" | "category">) => {
      const { unread, archived, category } = flags;
      const client = connect();
      await showList(flags, "entries", (paging) => client.inbox.list(id, { unread, archived, category, ...paging }), {
        id: (row) => row.id,
        arrived: (row) => time(row.createdAt),
        state: (row) => (row.readAt ? "read" : "unread"),
        category: (row) => row.category,
        title: (row) => clipped(row.title),
      });
    });

  const inspect = command("show <id>", "Show a user's tags and attributes", ["users show u_42"]).action(
    async (id: string, flags: { json?: boolean }) => show(flags, await connect().users.get(id), describeProfile),
  );

  const update = withAttributeFlags(
    command("update <id>", "Change a user's attributes and tags", ["users update u_42 --set plan=pro --add-tag vip"]),
  ).action(async (id: string, flags: AttributeFlags) => {
    const change = changeOf(flags);
    show(flags, await connect().users.put(id, change), describeProfile);
  });

  return group("users", "List, change, export and erase users", [list, inspect, update, inbox, exportOne, erase]);
}
