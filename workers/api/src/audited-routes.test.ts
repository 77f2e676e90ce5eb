import { APP_ACTIONS, TEAM_ACTIONS } from "@shirase/contract/audit-actions";
import { expect, test } from "vitest";
import { furnishedTenant } from "../../../tests/harness/furnished.ts";
import { accountsWorld, join, operatorOf } from "../../../tests/harness/members.ts";
import { ROUTE_REQUESTS, type RouteRequest } from "../../../tests/harness/route-requests.ts";
import { HOUR } from "../../../tests/harness/world.ts";
import { ROUTES } from "./route-table.ts";

/** The routes that a member can call with another method than GET, and that leave no entry. */
const UNAUDITED = {
  "they change nothing": [
    "countAudience",
    "sampleAudience",
    "previewTemplate",
    "previewSchedule",
    "previewFeed",
    "findApps",
  ],
  "each notification says who sent it": ["notify", "notifyBatch", "notifyBulk"],
  "they only hasten or try what is set up": ["pollFeed", "testWebhook", "startProbe"],
  "they report what a user did": [
    ...["trackEvent", "trackEvents", "markRead", "markUnread", "markAllRead", "archiveEntry", "unarchiveEntry"],
  ],
  "a draft is no change until it is sent": ["putDraft", "deleteDraft"],
  "the change of plan that follows is recorded": ["startCheckout", "openPortal"],
  "they belong to no team": ["changeOperatorSettings", "changeSite", "deletePlan", "setWeeklyReport", "endLogin"],
  "the log goes with the team": ["deleteTeam"],
};
const EXPORTS = ["exportVapidKeys", "exportSubscriptions", "exportUsers", "exportUser"];

/** Where the shared request would change nothing here. */
const OWN: Record<string, Partial<RouteRequest>> = {
  changeTeam: { body: { limitOverrides: { apps: 9 } } },
  changeReminder: { before: ({ ok, userId }) => ok("PATCH", `/users/${userId}/reminders/crowded`, { enabled: false }) },
  putPlan: { ids: { plans: "pro" }, body: { name: "Pro", limits: { apps: 8, subscribers: 900, monthlySends: 9000 } } },
  exportUser: { ids: {} },
  eraseUser: { ids: {} },
  replayDeadLetters: { before: ({ world }) => world.sql("UPDATE deadLetters SET replayedAt = NULL") },
  changeNotification: { ids: ({ scheduled }) => ({ notifications: scheduled }) },
  cancelNotification: { ids: ({ scheduled }) => ({ notifications: scheduled }) },
  cancelByKey: {
    before: ({ notify, userId }) => notify({ to: { userIds: [userId] }, replaceKey: "cart", delay: 600 }),
  },
  removeSubscriptions: { body: { to: { tags: { all: ["common"] } } } },
  deleteAccount: { before: ({ rejoin }) => rejoin() },
};

test("every route with which a member writes or exports leaves an entry in their name, or is listed with a reason", async () => {
  const world = await accountsWorld({}, { databases: 3 });
  world.fetch = (url, init) => (url.endsWith(".example.com/") ? new Response() : world.push.fetch(url, init));
  const owner = await operatorOf(world);
  const guest = await join(world, owner, "guest", "editor");
  await world.changeTeam(owner.teamId, { plan: "pro" });
  const app = await furnishedTenant(world, "crowded", owner.teamId);
  async function rejoin() {
    await world.drain();
    await world.run(HOUR);
    const { url } = await owner.ok("POST", `${owner.team}/invitations`, { email: guest.email, role: "viewer" });
    await guest.ok("POST", "/v1/invitations/accept", { token: new URL(url).searchParams.get("token") });
  }
  const [phone, tablet] = [world.push.device(), world.push.device()];
  const scheduled = await app.notify({ delay: 86_400 });
  const scene = { ...app, world, phone, tablet, scheduled, rejoin, responses: {} };

  const listed = Object.values(UNAUDITED).flat();
  const audited = ROUTES.filter(({ id, method, access }) => {
    const ofMembers = access.kind === "app" || access.kind === "member";
    return ofMembers && (method !== "GET" || EXPORTS.includes(id)) && !listed.includes(id);
  });
  expect(listed.filter((id) => !ROUTES.some((route) => route.id === id))).toEqual([]);

  const requests = Object.values(ROUTE_REQUESTS).flat();
  const done = new Set<string>();
  for (const shared of requests) {
    const route = audited.find(({ id }) => id === shared.route);
    if (!route || (done.has(route.id) && route.id !== "invite")) continue;
    done.add(route.id);
    const request = { ...shared, ...OWN[route.id] };
    await request.before?.(scene);
    const [body, own] = [request.body, request.ids].map((value) =>
      typeof value === "function" ? value(scene) : value,
    );
    const ids = { ...app.ids, teams: owner.teamId, members: guest.id, ...own };
    const path = route.path.replace(/([\w-]+)\/:\w+/g, (_, collection) => `${collection}/${ids[collection]}`);
    const prefix = route.access.kind === "app" && !path.startsWith("/apps/") ? `/apps/${app.id}` : "";
    const member = request.as === "guest" ? guest : owner;

    await world.sql("DELETE FROM teamAudit");
    await world.sql("DELETE FROM appAudit");
    const response = await member.call(route.method, `/v1${prefix}${path}`, body);
    expect.soft(response.status, `${route.id}: ${JSON.stringify(response.body)}`).toBeLessThan(300);
    scene.responses[route.id] = response.body;
    const entries = [...(await world.sql("SELECT * FROM teamAudit")), ...(await world.sql("SELECT * FROM appAudit"))];
    expect.soft([...new Set(entries.map(({ actorId }) => actorId))], route.id).toEqual([member.id]);
    for (const { action } of entries) expect.soft({ ...TEAM_ACTIONS, ...APP_ACTIONS }).toHaveProperty([action]);
    expect.soft(JSON.stringify(entries), route.id).not.toMatch(/crowded-user|other\d{5}|sub_\d|@/);
    await world.drain();
  }
  expect(audited.map(({ id }) => id).filter((id) => !done.has(id))).toEqual([]);
}, 120_000);
