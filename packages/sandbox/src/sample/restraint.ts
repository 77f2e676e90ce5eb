import type { Accepted } from "@shirase/contract/notify";
import { bodyOf } from "../stack/http.ts";
import type { Stack } from "../stack.ts";
import { whenDone } from "./when-done.ts";

const MEMBER = { userIds: ["sample-0006"] };

const LIKE = {
  title: "New likes on your lentil soup",
  body: '{{ digest.count }} from {{ digest.actors | join: ", " }}',
  to: MEMBER,
  inbox: true,
};

const BASKET = { title: "Your box is not ordered yet", to: MEMBER, replaceKey: "basket", delay: 86_400 };

/** A cap, a basket that was changed and has one reminder, and likes that are still being collected. */
export async function addRestraint(stack: Stack): Promise<void> {
  const notify = async (send: object): Promise<string> => bodyOf(await stack.api<Accepted>("POST", "/notify", send)).id;
  const caps = [{ max: 3, per: 86_400, categories: ["deals"] }];
  bodyOf(await stack.api("PATCH", `/apps/${stack.appId}`, { caps }));

  const replaced = await notify({ ...BASKET, body: "Two meals are waiting in it." });
  await notify({ ...BASKET, body: "Three meals are waiting in it." });
  await whenDone(stack, replaced);
  for (const actor of ["sample-0011", "sample-0016"])
    await whenDone(stack, await notify({ ...LIKE, digest: { key: "likes", window: 3600, actor } }));
}
