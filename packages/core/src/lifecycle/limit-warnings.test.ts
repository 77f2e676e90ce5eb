import { expect, test } from "vitest";
import { accountsWorld, join, operatorOf, signUp, WITH_EMAIL } from "../../../../tests/harness/members.ts";
import { DAY, MINUTE, ORIGIN } from "../../../../tests/harness/world.ts";
import { syncTeams } from "../apps/team-state.ts";
import { pruneAccounts } from "../control/prune.ts";
import { sendLimitWarnings } from "./limit-warnings.ts";

async function freeTeam() {
  const world = await accountsWorld(WITH_EMAIL);
  const ann = await signUp(world, "ann");
  const app = await world.tenant({ teamId: ann.teamId, plan: "free" });
  await app.subscribe({ userId: "one" });
  /** The subjects of the warnings that two overlapping cron runs send. */
  async function mailed() {
    world.emails.length = 0;
    await Promise.all([world.cron(), world.cron()]);
    return world.emails.map(({ subject }) => subject).sort();
  }
  const shown = async () => (await ann.ok("GET", ann.team)).warnings.map(({ meter, level }) => `${meter} ${level}`);
  return { world, ann, app, mailed, shown };
}

test("owners are told once at 80% and once at 100% of the month's sends, and again the next month", async () => {
  const { world, ann, app, mailed, shown } = await freeTeam();
  const [bob] = [await join(world, ann, "bob", "owner"), await join(world, ann, "cat", "editor")];
  await app.use({ sends: 23_998 });
  await app.send();
  expect([await mailed(), await shown()]).toEqual([[], []]);

  await app.send();
  expect([await mailed(), await shown()]).toEqual([["ann has used 80% of its monthly sends"], ["sends 80"]]);
  expect(world.emails[0].to.sort()).toEqual([ann.email, bob.email]);
  expect(world.emails[0].text).toContain("24,000 of its 30,000");
  expect(world.emails[0].text).toContain(`${ORIGIN}/plan?team=${ann.teamId}`);
  await app.send();
  expect(await mailed()).toEqual([]);

  await app.use({ sends: 29_999 });
  await app.send();
  expect([await mailed(), await shown()]).toEqual([["ann has used 100% of its monthly sends"], ["sends 100"]]);

  world.advance(32 * DAY);
  expect(await mailed()).toEqual([]);
  await app.use({ sends: 29_999, inboxEntries: 23_999 });
  await app.send({ to: { userIds: ["one"] }, inbox: true });
  expect(await mailed()).toEqual([
    "ann has used 100% of its monthly sends",
    "ann has used 80% of its monthly inbox entries",
  ]);
  world.advance(DAY);
  expect(await mailed()).toEqual([]);
});

test("subscribers and apps warn too, and so does a move to a smaller plan", async () => {
  const { world, ann, app, mailed, shown } = await freeTeam();
  await app.subscribeMany(798);
  expect(await mailed()).toEqual([]);
  await app.subscribe();
  expect(await mailed()).toEqual(["ann has used 80% of its active subscribers"]);

  const operator = await operatorOf(world);
  const setPlan = (plan: string) => operator.ok("PATCH", `/v1/operator/teams/${ann.teamId}`, { plan });
  await setPlan("pro");
  await app.subscribeMany(200);
  for (let apps = 1; apps < 16; apps++) await ann.ok("POST", "/v1/apps", { name: "Shop", siteUrl: ORIGIN });
  expect([await mailed(), await shown()]).toEqual([["ann has used 80% of its apps"], ["apps 80"]]);
  await setPlan("free");
  expect(await mailed()).toEqual(["ann has used 100% of its active subscribers"]);
});

test("a team that gains subscribers near its limit is told once in each month", async () => {
  const { world, app, mailed } = await freeTeam();
  const subscribeOne = () => app.subscribe().then(mailed);
  const warning = ["ann has used 80% of its active subscribers"];
  await app.subscribeMany(798);
  expect([await subscribeOne(), await subscribeOne()]).toEqual([warning, []]);
  world.advance(32 * DAY);
  expect([await mailed(), await subscribeOne(), await subscribeOne()]).toEqual([[], warning, []]);
});

test("a warning whose e-mail failed is sent later, once", async () => {
  const { world, app, mailed } = await freeTeam();
  const working = world.env;
  world.env = { ...working, EMAIL: { send: () => Promise.reject(new Error("Daily limit")) } };
  world.expectsErrors = true;
  await app.use({ sends: 24_000 });
  await app.send();
  await mailed();
  world.env = working;
  expect(await mailed()).toEqual([]);
  world.advance(5 * MINUTE);
  expect(await mailed()).toHaveLength(1);
  world.advance(DAY);
  expect(await mailed()).toEqual([]);
});

test("with nothing due, the duties read a few rows, however many teams there are", async () => {
  const world = await accountsWorld(WITH_EMAIL, { whole: true });
  const thousand = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 1000)";
  const later = world.now + DAY;
  for (const insert of [
    "teams (id, name, syncedVersion, createdAt) SELECT i, i, 1, 0",
    "teamStates (id, number) SELECT i, i",
    "members (id, name, email, createdAt, updatedAt) SELECT i, i, i, 0, 0",
    `logins (id, memberId, token, expiresAt, createdAt, updatedAt) SELECT i, i, i, ${later}, 0, 0`,
    `oneTimeTokens (id, identifier, value, expiresAt, createdAt, updatedAt) SELECT i, i, i, ${later}, 0, 0`,
    `invitations (id, teamId, email, role, invitedBy, tokenHash, createdAt, expiresAt) SELECT i, i, i, 'viewer', i, i, 0, ${later}`,
    `mailCounts (key, count, expiresAt) SELECT i, 1, ${later}`,
    "limitWarnings (teamId, meter, month, allowance, level, used) SELECT i, 'apps', '', 20, 80, 16",
  ]) {
    await world.sql(`${thousand} INSERT INTO ${insert} FROM n`);
  }

  // D1 reports rows read only to `all`, so the duties' statements are noted and then run again that way.
  const db = world.env.DB;
  const noted: D1PreparedStatement[] = [];
  const prepare = (query: string) => ({
    bind(...values) {
      noted.push(db.prepare(query).bind(...values));
      return noted.at(-1);
    },
  });
  world.env = { ...world.env, DB: { prepare, batch: (statements) => db.batch(statements) } };
  await sendLimitWarnings(world.core, 0, world.control, world.env);
  await pruneAccounts(world.control);
  await syncTeams(world.control);
  const results = await db.batch(noted);
  expect(results.length).toBeGreaterThan(1);
  // A whole idle cron run may read 100, and a scan of any of these tables would read 1,000.
  expect(results.reduce((rows, { meta }) => rows + meta.rows_read, 0)).toBeLessThan(20);
});
