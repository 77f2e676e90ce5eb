import { expect, test } from "vitest";
import { addCrowd, leaveRoomForCrowd } from "../../../tests/harness/crowd.ts";
import { furnishedTenant } from "../../../tests/harness/furnished.ts";
import { join, logIn, operatorOf, setupHeader } from "../../../tests/harness/members.ts";
import { type Cost, createMeter, type Measured } from "../../../tests/harness/meter.ts";
import { ROUTE_REQUESTS, type RouteRequest } from "../../../tests/harness/route-requests.ts";
import { addStripe } from "../../../tests/harness/stripe.ts";
import { HELLO } from "../../../tests/harness/tenant.ts";
import { createWorld, DAY, HOUR, MINUTE } from "../../../tests/harness/world.ts";
import { ROUTES } from "./route-table.ts";

const SIZE = 500;
const GROWTH = 10;
/** Of one call to D1, whatever it is for: a page of planning, or a step of a count or of a deletion. */
const MOST_IN_A_CALL: Cost = { rowsRead: 60_000, rowsWritten: 20_000, bytesRead: 1_000_000, bytesWritten: 1_000_000 };
/** What may differ between two runs for no reason of size, such as a number with more digits. */
const SLACK: Cost = { rowsRead: 60, rowsWritten: 10, bytesRead: 2000, bytesWritten: 1000 };

type Result = Measured & Pick<RouteRequest, "linear" | "atMost">;

async function createScene(size: number) {
  // Better Auth reads the real clock, so it is today.
  const world = await createWorld({ start: `${new Date().toISOString().slice(0, 10)}T12:00Z`, databases: 3 });
  const measure = createMeter(world);
  world.fetch = (url, init) => (url.endsWith(".example.com/") ? new Response() : world.push.fetch(url, init));
  addStripe(world);
  const owner = await operatorOf(world);
  const guest = await join(world, owner, "guest", "editor");
  const again = await logIn(world, guest.email);
  const spareLogin = (await again.ok("GET", "/v1/account/logins")).data.find(({ current }) => current).id;
  await world.changeTeam(owner.teamId, { plan: "pro" });
  await leaveRoomForCrowd(world);
  const app = await furnishedTenant(world, "crowded", owner.teamId);
  for (const deviceId of ["laptop", "watch"]) await app.subscribe({ userId: app.userId, deviceId });
  const { broadcastId } = await addCrowd(world, app, size);
  await app.subscribe({ userId: "newcomer" });
  Object.assign(app.ids, { teams: owner.teamId, members: guest.id });
  const [phone, tablet] = [world.push.device(), world.push.device()];
  const later = new Date(world.now + 20 * DAY).toISOString();
  return { ...app, world, size, measure, owner, guest, spareLogin, broadcastId, phone, tablet, later, responses: {} };
}

type Scene = Awaited<ReturnType<typeof createScene>>;

async function call(scene: Scene, request: RouteRequest) {
  const { method, path, access, query: filters } = ROUTES.find(({ id }) => id === request.route);
  const [query, body, ownIds] = [request.query, request.body, request.ids].map((value) =>
    typeof value === "function" ? value(scene) : value,
  );
  const ids = { ...scene.ids, ...ownIds };
  const search = new URLSearchParams(query);
  if (filters?.shape.limit && !search.has("limit")) search.set("limit", "20");
  const url = `${path.replace(/([\w-]+)\/:\w+/g, (_, collection) => `${collection}/${ids[collection]}`)}?${search}`;

  if (access.kind === "app") return scene.api(method, url, body);
  if (access.kind === "user") return scene.me(ids.users, method, url.slice("/me".length), body);
  const headers = request.route === "setUpOperator" ? await setupHeader(scene.world) : {};
  return scene[request.as ?? "owner"].call(method, `/v1${url}`, body, headers);
}

/** The cost of each request, of the work that it leaves in the queues, and of what runs without a request. */
async function measureAll(size: number): Promise<Map<string, Result>> {
  const scene = await createScene(size);
  const { world } = scene;
  const results = new Map<string, Result>();
  async function measure(name: string, work: () => Promise<unknown>, growth = {}) {
    expect(results.has(name), `${name} is there twice`).toBe(false);
    results.set(name, { ...growth, ...(await scene.measure(work)) });
  }
  async function run(requests: RouteRequest[]) {
    for (const request of requests) {
      const { route, linear, atMost } = request;
      const name = `${route} ${request.name ?? request.query ?? ""}`.trim();
      await request.before?.(scene);
      async function succeed() {
        const { status, body } = await call(scene, request);
        expect.soft(status, `${name}: ${JSON.stringify(body)}`).toBeLessThan(300);
        scene.responses[route] = body;
      }
      await measure(name, succeed, { linear, atMost });
      await measure(`${name}, in the queues`, world.drain, { linear });
    }
  }

  const { REMOVALS, ...others } = ROUTE_REQUESTS;
  await world.cron();
  await measure("cron, idle", world.cron, { atMost: 99 });
  await measure("/healthz", () => world.request("GET", "/healthz"));
  await run(Object.values(others).flat());

  const soon = { time: new Date(world.now + 2 * MINUTE).toISOString().slice(11, 16), timezone: "UTC", payload: HELLO };
  await scene.ok("PUT", `/users/${scene.userId}/reminders/soon`, soon);
  await scene.ok("PUT", "/schedules/soon", { ...soon, to: { userIds: [scene.userId] } });
  const received = scene.device.received().length;
  await measure("a reminder and a schedule", () => world.run(3 * MINUTE, { tick: MINUTE }));
  expect(scene.device.received()).toHaveLength(received + 2);

  const id = await scene.notify({ localTime: new Date(world.now + 15 * HOUR).toISOString().slice(0, 16) });
  await measure("a send in local time", () => world.run(28 * HOUR), { linear: true });
  expect.soft(await scene.counts(id)).toMatchObject({ pending: 0, skipped: size * 0.8 });

  await run(REMOVALS);
  await measure("cron, with a deleted app", world.cron, { linear: true });
  return results;
}

function faultsOf(small: Result, large: Result): string[] {
  const faults = [];
  for (const [measure, most] of Object.entries(MOST_IN_A_CALL)) {
    if (large.call[measure] > most) faults.push(`${large.call[measure]} ${measure} in one call`);
    const [from, to] = [small.total[measure], large.total[measure]];
    const bound = measure === "rowsRead" && large.atMost;
    if (to > (bound || from * 1.2 * (large.linear ? GROWTH : 1) + SLACK[measure]))
      faults.push(`${measure} grows from ${from} to ${to}`);
  }
  return faults;
}

test("every route has a request in tests/harness/route-requests.ts", () => {
  const requested = Object.values(ROUTE_REQUESTS).flatMap((requests) => requests.map(({ route }) => route));
  expect(new Set(requested)).toEqual(new Set(ROUTES.map(({ id }) => id)));
});

test("with ten times the data only a filter costs more, ten times at most, and no call to D1 is large", async () => {
  const small = await measureAll(SIZE);
  const large = await measureAll(SIZE * GROWTH);
  const faults = [...large].flatMap(([name, result]) => {
    const found = faultsOf(small.get(name), result);
    return found.length > 0 ? `${name}: ${found.join("; ")}. The most rows: ${result.costliest.slice(0, 300)}` : [];
  });
  expect(faults).toEqual([]);
}, 180_000);
