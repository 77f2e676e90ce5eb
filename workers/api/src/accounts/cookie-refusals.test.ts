import { expect, test } from "vitest";
import { dump } from "../../../../tests/harness/database.ts";
import { furnishedTenant } from "../../../../tests/harness/furnished.ts";
import { accountsWorld, signUp } from "../../../../tests/harness/members.ts";
import { ORIGIN } from "../../../../tests/harness/world.ts";
import { pathsOf } from "../http/route.ts";
import { ROUTES } from "../route-table.ts";

/** Each route that takes a cookie, on the path that does. */
const DOORS = ROUTES.filter(({ access }) => access.kind === "app" || access.kind === "member").map((route) => ({
  ...route,
  path: pathsOf(route).at(-1),
}));

/** Where the rule is not "a viewer reads and an editor writes". Stated apart from the routes, to check them. */
const EXCEPTIONS = {
  "DELETE /apps/:appId": "owner",
  "GET /apps/:appId/identity-secret": "editor",
  "GET /apps/:appId/export/subscriptions": "editor",
  "GET /apps/:appId/export/users": "editor",
  "GET /apps/:appId/export/vapid-keys": "owner",
  "POST /apps/:appId/schedules/preview": "viewer",
  "POST /apps/:appId/templates/preview": "viewer",
  "POST /apps/:appId/audience/count": "viewer",
  "POST /apps/:appId/audience/sample": "viewer",
  "GET /apps/:appId/weekly-report": "owner",
  "PUT /apps/:appId/weekly-report": "owner",
  "POST /teams/:teamId/leave": "viewer",
  "GET /teams/:teamId/invitations": "owner",
  "GET /teams/:teamId/audit": "owner",
};

const isTeams = ({ path }) => /^\/(apps|teams)\/:/.test(path);

function roleFor({ method, path }) {
  return (
    EXCEPTIONS[`${method} ${path}`] ?? (method === "GET" ? "viewer" : path.startsWith("/teams") ? "owner" : "editor")
  );
}

/** A furnished app with an owner and an open invitation, and a visitor who owns only a team of their own. */
async function furnish() {
  const world = await accountsWorld();
  const app = await furnishedTenant(world, "classified");
  const [owner, caller] = [await signUp(world, "owner"), await signUp(world, "caller")];
  const seat = (id: string, role: string) =>
    world.sql("REPLACE INTO memberships (teamId, memberId, role, joinedAt) VALUES (?, ?, ?, 1)", app.teamId, id, role);
  await seat(owner.id, "owner");
  const invitation = await owner.ok("POST", `/v1/teams/${app.teamId}/invitations`, {
    email: "a@example.com",
    role: "viewer",
  });
  const fill = (path: string, teamId = app.teamId) =>
    app.fill(path.replace(":teamId", teamId).replace(":memberId", owner.id).replace(":invitationId", invitation.id));

  async function expectRefused(applies, headers, expected: string, teamId?: string) {
    const before = await dump();
    const responses = {};
    for (const { method, path, body } of DOORS.filter(applies)) {
      const response = await world.request(method, `/api/v1${fill(path, teamId)}`, body && { role: "viewer" }, {
        Origin: ORIGIN,
        ...headers,
      });
      responses[`${method} ${path}`] = `${response.status} ${response.body.code}`;
    }
    expect(Object.keys(responses).length).toBeGreaterThan(2);
    expect(responses).toEqual(Object.fromEntries(Object.keys(responses).map((name) => [name, expected])));
    expect(await dump()).toEqual(before);
  }
  return { world, app, owner, caller, seat, fill, expectRefused };
}

test("every route refuses no cookie, a forged one, and one that has logged out", async () => {
  const { app, owner, expectRefused } = await furnish();
  const Cookie = owner.cookie();
  await expectRefused(() => true, { Cookie: "theme=dark" }, "401 UNAUTHORIZED");
  await expectRefused(
    ({ access }) => access.kind === "member",
    { Authorization: `Bearer ${app.keys.full}` },
    "401 UNAUTHORIZED",
  );
  const resigned = Cookie.replace(/\.[^.]+$/, `.${"A".repeat(43)}%3D`);
  await expectRefused(() => true, { Cookie: resigned }, "401 INVALID_SESSION");
  await owner.ok("POST", "/auth/sign-out");
  await expectRefused(() => true, { Cookie }, "401 INVALID_SESSION");
});

test("every write refuses a foreign origin", async () => {
  const { owner, expectRefused } = await furnish();
  for (const Origin of [`${ORIGIN}.example.net`, "https://shop.example.com", "http://push.example.com", "null"]) {
    await expectRefused(({ method }) => method !== "GET", { Cookie: owner.cookie(), Origin }, "403 ORIGIN_NOT_ALLOWED");
  }
});

test("another team's ids are not found, and the operator's routes are closed to an owner", async () => {
  const { caller, expectRefused } = await furnish();
  const headers = { Cookie: caller.cookie() };
  await expectRefused(isTeams, headers, "404 NOT_FOUND");
  await expectRefused(
    ({ path }) => path.startsWith("/teams/:teamId/") && /Id$/.test(path),
    headers,
    "404 NOT_FOUND",
    caller.teamId,
  );
  await expectRefused(({ path }) => path.startsWith("/operator/"), headers, "403 INSUFFICIENT_SCOPE");
  expect((await caller.ok("GET", "/v1/apps")).data).toEqual([]);
});

test("every route refuses a role one too low, and lets its own role through", async () => {
  const { caller, seat, fill, expectRefused } = await furnish();
  for (const [role, above] of [
    ["viewer", "editor"],
    ["editor", "owner"],
  ]) {
    await seat(caller.id, role);
    await expectRefused(
      (door) => isTeams(door) && roleFor(door) === above,
      { Cookie: caller.cookie() },
      "403 INSUFFICIENT_SCOPE",
    );
  }
  // Nobody can be seated in a deleted team.
  const last = ({ id }) => Number(id === "deleteTeam");
  for (const door of DOORS.filter(isTeams).sort((a, b) => last(a) - last(b))) {
    await seat(caller.id, roleFor(door));
    const { status } = await caller.call(door.method, `/v1${fill(door.path)}`, door.body && {});
    expect([401, 403, 500], door.id).not.toContain(status);
  }
});

test("only these routes take any login, with no team or app in their path", () => {
  const free = DOORS.filter((door) => !isTeams(door) && !door.path.startsWith("/operator/"));
  expect(free.map(({ id }) => id).sort()).toEqual([
    "acceptInvitation",
    "createApp",
    "createTeam",
    "deleteAccount",
    "endLogin",
    "getAccount",
    "listApps",
    "listLogins",
  ]);
});
