import { expect, test } from "vitest";
import { wholeUserExport } from "./whole-user-export.ts";

test("the pages of an export are joined, with each notification once", async () => {
  const user = { id: "ana" };
  const pages = {
    first: { user, inbox: [{ id: 1 }], notifications: [{ id: "a" }], nextCursor: "second" },
    second: { user, inbox: [{ id: 2 }], notifications: [{ id: "a" }, { id: "b" }], nextCursor: null },
  };
  expect(await wholeUserExport(async (cursor = "first") => pages[cursor])).toEqual({
    user,
    inbox: [{ id: 1 }, { id: 2 }],
    notifications: [{ id: "a" }, { id: "b" }],
  });
});
