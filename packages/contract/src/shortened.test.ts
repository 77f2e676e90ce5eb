import { expect, test } from "vitest";
import { z } from "zod";
import { byLocale } from "./content.ts";
import { Notify, NotifyBatch, NotifyBulk } from "./notify.ts";
import { parse } from "./parse.ts";
import { UserImportRow, UserInput } from "./users.ts";

const HELLO = { title: "Hello", body: "World" };
const many = (item: unknown) => Array(20_000).fill(item);
const mapOf = (value: unknown) => Object.fromEntries(many(value).map((_, index) => [`en-x-${index}`, value]));

test.each([
  [UserInput, { preferences: { categories: mapOf(true) } }, "preferences.categories: must have at most 50 categories"],
  [Notify, { ...HELLO, locales: mapOf(HELLO) }, "locales: must have at most 50 languages"],
  [Notify, { ...HELLO, to: { userIds: many("ana") } }, "to.userIds: must have at most 10000 items"],
  [Notify, { ...mapOf(1), ...HELLO }, /^en-x-0: is not a known field/],
  [NotifyBatch, { endpoints: many("https://a.example/"), payload: HELLO }, "endpoints: must have at most 100 items"],
  [NotifyBulk, { messages: [{ ...HELLO, to: { userIds: many("ana") } }] }, "must name exactly one user"],
  [UserImportRow, { id: "ana", tags: many("a") }, "tags: must have at most 50 items"],
])("a list or a map far past its limit is refused in the usual words (%#)", (schema, input, message) => {
  expect(() => parse(schema, input)).toThrow(message);
});

test("only one entry past a map's limit is looked at", () => {
  let seen = 0;
  const schema = z.strictObject({ map: byLocale(z.unknown().refine(() => ++seen)).nullish() });
  expect(() => parse(schema, { map: mapOf(1) })).toThrow("must have at most 50 languages");
  expect(seen).toBe(51);
});

test("what was cut is never taken for the whole", () => {
  expect(() => parse(z.object({ list: z.array(z.number()) }), { list: many(1) })).toThrow("list: has too many items");
  expect(parse(Notify, { ...HELLO, data: mapOf(1) }).data).toEqual(mapOf(1));
});
