import { expect, test } from "vitest";
import { findStored } from "../../../../tests/harness/database.ts";
import { createMeter } from "../../../../tests/harness/meter.ts";
import { SITE } from "../../../../tests/harness/tenant.ts";
import { createWorld, MINUTE } from "../../../../tests/harness/world.ts";

async function setUp(people: Record<string, object> = {}, options = {}) {
  const world = await createWorld(options);
  const app = await world.tenant();
  const devices = {};
  for (const [userId, attributes] of Object.entries(people)) {
    await app.ok("PUT", `/users/${userId}`, { attributes });
    devices[userId] = await app.subscribe({ userId });
  }
  const shown = (userId: string) => devices[userId].received().at(-1)?.notification;
  return { world, app, devices, shown };
}

test("each recipient reads their own attributes, and a missing one is empty", async () => {
  const { app, shown } = await setUp({ ana: { name: "Ana", points: 0 }, bo: {} });
  const visitor = await app.subscribe({ attributes: { plan: "trial" }, timezone: "Asia/Tokyo" });
  await app.send({
    title: 'Hi {{ user.name | default: "you" }}',
    body: "{{ user.id }}/{{ user.points }}/{{ device.plan }}/{{ vars.at | date: '%H:%M', device.timezone }}",
    vars: { at: "2027-01-05T00:30:00Z" },
  });
  expect(shown("ana")).toMatchObject({ title: "Hi Ana", body: "ana/0//00:30" });
  expect(shown("bo")).toMatchObject({ title: "Hi you", body: "bo///00:30" });
  expect(visitor.received()[0].notification).toMatchObject({ title: "Hi you", body: "//trial/09:30" });
});

test("text that did not ask for it stays as typed, and so does a value", async () => {
  const { app, shown } = await setUp({ ana: { name: "Tom & Jerry's <b>", other: "{{ user.id }}{% if" } });
  await app.send({ title: "{{ user.name }}", body: "{% for", url: "/a/{{b}}" });
  expect(shown("ana")).toMatchObject({ title: "{{ user.name }}", body: "{% for", navigate: `${SITE}a/%7B%7Bb%7D%7D` });
  await app.send({ title: "{{ user.name }}", body: "{{ user.other }}", data: "{{ user.id }}", vars: {} });
  expect(shown("ana")).toMatchObject({ title: "Tom & Jerry's <b>", body: "{{ user.id }}{% if", data: "{{ user.id }}" });
});

test.each([
  ["/orders/{{ user.part }}?q={{ user.part }}", `${SITE}orders/a%2Fb%3Fc?q=a%2Fb%3Fc`],
  ["/orders/{{ user.part | url_encode }}", `${SITE}orders/a%2Fb%3Fc`],
  ["{{ user.link }}", "https://other.example.com/a/b?c=d%20e"],
  ["{% if user.link %}{{ user.link }}{% else %}/home{% endif %}", "https://other.example.com/a/b?c=d%20e"],
  ["{{ user.part | prepend: '/x/' }}", `${SITE}x/a/b?c`],
  ["{{ user.absent }}", SITE],
])("the link %s leads to %s", async (url, navigate) => {
  const { app, shown } = await setUp({ ana: { part: "a/b?c", link: "https://other.example.com/a/b?c=d%20e" } });
  await app.send({ url, actions: [{ action: "go", title: "{{ user.part }}", url }], vars: {} });
  expect(shown("ana")).toMatchObject({ navigate, actions: [{ title: "a/b?c", navigate }] });
});

test("a link or a title that comes out unusable skips that person alone, with the reason and at no charge", async () => {
  const { app, shown } = await setUp({
    ana: { name: "Ana", link: "/ok", photo: "ftp://example.com/a.png" },
    bo: { name: "Bo", link: "javascript:alert(1)" },
    cy: { name: "Cy", link: "//other.example.com" },
    di: { name: " " },
  });
  const actions = [{ action: "vip", title: "{{ user.vip }}" }];
  const id = await app.send({
    title: "{{ user.name }}",
    url: "{{ user.link }}",
    image: "{{ user.photo }}",
    actions,
    vars: {},
  });
  expect((await app.deliveries(id)).map(({ outcome, code }) => `${outcome} ${code}`)).toEqual([
    "sent accepted",
    "skipped render_failed",
    "skipped render_failed",
    "skipped empty_title",
  ]);
  expect([shown("ana").image, shown("ana").actions]).toEqual([undefined, []]);
  expect(await app.stats()).toMatchObject({ monthlySent: 1 });
  const trace = async (userId: string) => JSON.stringify(await app.ok("GET", `/trace?userId=${userId}`));
  expect(await trace("di")).toContain("Its title came out empty for this person");
  expect(await trace("bo")).toContain("url came out as a link that is not allowed");
  expect(await findStored("javascript:")).toEqual(["users.attributes: javascript:"]);
});

test("a body that comes out too long is cut at a grapheme, for that person alone", async () => {
  const family = "👨‍👩‍👧‍👦";
  const { app, shown, devices } = await setUp({ ana: { word: family.repeat(20) }, bo: { word: "b" } });
  const url = `/${"u".repeat(1500)}/{{ user.id }}`;
  await app.send({ body: "{{ user.word }}".repeat(10), url, vars: {} });
  expect(shown("bo").body).toBe("b".repeat(10));
  expect(shown("ana").navigate).toBe(`${SITE}${"u".repeat(1500)}/ana`);
  expect(shown("ana").body).toMatch(new RegExp(`^(${family})+…$`));
  const bytes = new Blob([devices.ana.decrypt(devices.ana.requests[0])]).size;
  expect(bytes).toBeGreaterThan(3900);
  expect(bytes).toBeLessThanOrEqual(3993);

  await app.send({ title: "{{ user.word | truncate: 3, '…' }}", vars: {} });
  expect(shown("ana").title).toBe(`${family}${family}…`);
});

test.each([
  [`{% assign a = user.word %}${"{% assign a = a | append: a %}".repeat(40)}{{ a }}`],
  ["{{ (1..2000000000) | join }}"],
  ["{{ 0 | date: '%999999999Y' }}"],
])("work without end is stopped, and costs nobody else their push (%#)", async (costly) => {
  const { app } = await setUp({ ana: { word: "word" }, bo: {} });
  const id = await app.send({ body: `{% if user.word %}${costly}{% endif %}.`, vars: {} });
  expect((await app.deliveries(id)).map(({ code }) => code)).toEqual(["render_failed", "accepted"]);
});

test("an output that would fail for everyone is refused with its place, and one that may not is sent", async () => {
  const { app, shown } = await setUp({ ana: { name: "Ana", zone: "Asia/Tokyo" } });
  const send = (body: string) =>
    app.api("POST", "/notify", { title: "T", body, vars: { at: "2027-01-05T00:30:00Z", zone: "Europe/Berln" } });
  for (const output of ["vars.at | date: '%H', vars.zone", "vars.at | append"]) {
    const { status, body } = await send(`{{ user.name }}\n{{ ${output} }}`);
    expect([status, body.error]).toEqual([400, expect.stringMatching(/^body: .* at line 2, column 1/)]);
  }
  await app.send({ body: "{% assign zone = user.zone %}{{ vars.at | date: '%H', zone }}", vars: { at: 0 } });
  expect(shown("ana").body).toBe("09");
});

test("a missing attribute called size is missing, and a list or a text still has its size", async () => {
  const { app, shown } = await setUp({ ana: { size: "L", name: "Ana" }, bo: { name: "Bo" } });
  await app.send({
    body: "{{ user.size | default: 'M' }} {{ user.name.size }} {{ vars.list.size }}",
    vars: { list: [1] },
  });
  expect([shown("ana").body, shown("bo").body]).toEqual(["L 3 1", "M 2 1"]);
});

test("a text reaches nothing of the program through its values", async () => {
  const { app, shown } = await setUp({ ana: {} });
  const body = "[{{ user.constructor.name }}{{ vars.__proto__ }}{{ vars.o }}{{ constructor }}{{ toString }}]";
  await app.send({ body, vars: { o: { toString: 1 } } });
  expect(shown("ana").body).toBe("[]");
});

test("each language is rendered, for Web Push and for Expo", async () => {
  const { world, app } = await setUp({ ana: { name: "Ana" } }, { vars: { EXPO_URL: "https://expo.example.com" } });
  const german = await app.subscribe({ userId: "ana", locale: "de-AT" });
  german.answerAlways(201);
  await app.ok("POST", "/subscriptions", { expoToken: "ExponentPushToken[a]", userId: "ana", locale: "ja" });
  world.push.reply = { status: 200, body: '{"data": [{"status": "ok"}]}' };
  await app.send({
    url: "/{{ user.id }}",
    expo: { url: "shop://users/{{ user.id }}" },
    locales: {
      de: { title: "Hallo {{ user.name }}", body: "{{ vars.n }}", url: "/de/{{ user.id }}" },
      ja: { title: "{{ user.name }}さん", body: "{{ vars.n | plus: 1 }}" },
    },
    vars: { n: 1 },
  });
  expect(german.received()[0].notification).toMatchObject({
    title: "Hallo Ana",
    body: "1",
    lang: "de",
    navigate: `${SITE}de/ana`,
  });
  const toExpo = world.push.requests.find(({ url }) => url.includes("expo"));
  expect(JSON.parse(toExpo.init.body)).toMatchObject([
    { title: "Anaさん", body: "2", data: { url: "shop://users/ana" } },
  ]);
});

test("a retry renders the text anew, and no rendered push is stored", async () => {
  const { world, app, devices, shown } = await setUp({ ana: { name: "Ana" } });
  devices.ana.answer(500);
  await app.send({ title: "Dear {{ user.name }}", vars: {} });
  await app.ok("PUT", "/users/ana", { attributes: { name: "Anna" } });
  await world.run(5 * MINUTE);
  expect(shown("ana").title).toBe("Dear Anna");
  expect(await findStored("Dear An")).toEqual([]);
});

test("an inbox entry keeps what it said, in every language, and is erased with its user", async () => {
  const { app, shown } = await setUp({
    ana: { name: "Ana-Secret", points: 5, unread: "Unread-Secret" },
    bo: { name: "Bo" },
    cy: {},
  });
  await app.ok("PUT", "/users/di", { attributes: { name: "Di" }, locale: "de" });
  const id = await app.send({
    title: "{{ user.name }}",
    body: "{{ vars.word }}",
    url: "/u/{{ user.id }}",
    locales: { de: { title: "Hallo {{ user.name }}", body: "{{ user.points | default: 0 }} Punkte" } },
    vars: { word: "Word" },
    inbox: true,
    private: true,
  });
  expect(shown("ana")).toMatchObject({ title: "New notification", navigate: `${SITE}u/ana` });
  await app.ok("PUT", "/users/ana", { attributes: { name: "Other", points: 9, unread: null } });

  const inbox = async (userId: string, query = "") => (await app.me(userId, "GET", `/inbox${query}`)).body;
  expect((await inbox("ana")).data).toMatchObject([{ title: "Ana-Secret", body: "Word", url: `${SITE}u/ana` }]);
  expect((await inbox("ana", "?locale=de")).data).toMatchObject([{ title: "Hallo Ana-Secret", body: "5 Punkte" }]);
  expect((await inbox("di")).data).toMatchObject([{ title: "Hallo Di", body: "0 Punkte" }]);
  expect(await inbox("cy")).toMatchObject({ data: [], unread: 0 });
  expect((await app.notification(id)).inbox).toEqual({ stored: 3, overLimit: 0 });
  expect((await app.ok("GET", "/users/ana/export")).inbox).toMatchObject([{ content: { title: "Ana-Secret" } }]);

  expect(await findStored("Ana-Secret", "Unread-Secret")).toEqual(["entryAttributes.attributes: Ana-Secret"]);
  await app.ok("DELETE", "/users/ana");
  expect(await findStored("Ana-Secret")).toEqual([]);
  expect((await inbox("bo")).data).toMatchObject([{ title: "Bo" }]);
});

test("erasing a user takes the vars of what was for them alone", async () => {
  const { world, app } = await setUp({ ana: {}, bo: {} });
  const own = (word: string) => ({ title: "{{ vars.word }}", body: "b", vars: { word }, to: { userIds: ["ana"] } });
  await app.send(own("Secret-1"));
  await app.send({ ...own("Secret-2"), inbox: true });
  await app.send({ ...own("Secret-3"), sendAt: new Date(world.now + 9 * MINUTE).toISOString() });
  await app.ok("POST", "/notify/bulk", { messages: [own("Secret-4"), { ...own("Kept"), to: { userIds: ["bo"] } }] });
  await world.drain();
  await app.ok("DELETE", "/users/ana");
  expect(await findStored("Secret-")).toEqual([]);
});

test("a personalised broadcast writes what a plain one does, and reads attributes only if its text names them", async () => {
  const { world, app } = await setUp();
  await app.subscribeMany(60, (index) => ({ userId: `user${index}` }));
  await app.send();
  const measure = createMeter(world);
  const plain = await measure(() => app.send());
  const withVars = await measure(() => app.send({ title: "{{ vars.a }}", vars: { a: 1 } }));
  const personal = await measure(() => app.send({ title: "{{ user.id }}", vars: {} }));
  expect(personal.total.rowsWritten).toBe(plain.total.rowsWritten);
  expect(withVars.total.rowsRead).toBeLessThan(plain.total.rowsRead + 30);
  expect(personal.total.rowsRead).toBeGreaterThan(plain.total.rowsRead + 30);
});
