import type { UserExport } from "./user-export.ts";

type Lists = Omit<UserExport, "user" | "nextCursor">;

/** Reads every page of a user's export, and joins their lists. */
export async function wholeUserExport(
  readPage: (cursor?: string) => Promise<UserExport>,
): Promise<Omit<UserExport, "nextCursor">> {
  const { user, nextCursor, ...lists } = await readPage();
  for (let cursor = nextCursor; cursor !== null; ) {
    const page = await readPage(cursor);
    for (const name of Object.keys(lists) as (keyof Lists)[]) (lists[name] as object[]).push(...page[name]);
    cursor = page.nextCursor;
  }
  // A notification's deliveries can lie on two pages.
  const notifications = [...new Map(lists.notifications.map((sent) => [sent.id, sent])).values()];
  return { user, ...lists, notifications };
}
