import { createKey } from "@shirase/core/apps/api-keys";
import { createApp } from "@shirase/core/apps/apps";
import { readIdentitySecret } from "@shirase/core/apps/identity";
import { openTeamById } from "@shirase/core/apps/team-state";
import { shareDatabase } from "@shirase/core/control/placement";
import { teams } from "@shirase/core/control/schema";
import { transact } from "@shirase/core/platform/commit";
import { newId } from "@shirase/core/platform/ids";
import { SignJWT } from "jose";
import { expect } from "vitest";
import type { VirtualDevice } from "./push-service.ts";
import type { World } from "./world.ts";

export const SITE = "https://shop.example.com/";
export const HELLO = { title: "Hello", body: "World" };

export type TestTenant = Awaited<ReturnType<typeof createTenant>>;

/** An app with a key of each scope, and a client for it. With `teamId` it joins that team. */
export async function createTenant(world: World, { plan = "pro", teamId = "", database = 1 } = {}) {
  const { control } = world;
  if (!teamId) {
    teamId = newId("team", world.now);
    await transact(control, [
      ...shareDatabase(control, database),
      control.db.insert(teams).values({ id: teamId, name: "Team", plan, database, createdAt: world.now }),
    ]);
  }
  const app = await createApp(control, teamId, { name: "Shop", siteUrl: SITE });
  const core = await openTeamById(control, teamId);
  const key = async (scope) => (await createKey(control, core, app, { name: scope, scope })).key;
  const keys = { subscribe: await key("subscribe_only"), notify: await key("notify"), full: await key("full") };
  const identitySecret = await readIdentitySecret(core, app);

  /** Under /api/v1, with the full key unless another is given. */
  const api = (method: string, path: string, body?: unknown, { key = keys.full, headers = {} } = {}) =>
    world.request(method, `/api/v1${path}`, body, { Authorization: `Bearer ${key}`, ...headers });

  /** The body of an answer that must be a success. */
  async function ok(...request: Parameters<typeof api>) {
    const { status, body } = await api(...request);
    expect(status, JSON.stringify(body)).toBeLessThan(300);
    return body;
  }

  const token = (userId: string, lifetime = 3600, secret = identitySecret) =>
    new SignJWT({ sub: userId, exp: Math.floor(world.now / 1000) + lifetime })
      .setProtectedHeader({ alg: "HS256" })
      .sign(new TextEncoder().encode(secret));

  const tenant = {
    id: app.id,
    teamId,
    keys,
    identitySecret,
    api,
    ok,
    token,
    /** As the end user: under /me, with the public key and their token. */
    me: async (userId: string, method: string, path = "", body?: unknown) =>
      api(method, `/me${path}`, body, { key: keys.subscribe, headers: { "Shirase-User": await token(userId) } }),

    /** `endpoint` may hold `{}` for a unique part. The other fields go to the API. */
    async subscribe({ endpoint = undefined, ...fields } = {}): Promise<VirtualDevice> {
      const device = world.push.device(endpoint);
      device.id = (await ok("POST", "/subscriptions", { ...device.subscription, ...fields })).id;
      return device;
    },

    /** By import, so the devices have no `id`. */
    async subscribeMany(count: number, fieldsOf = (_index: number) => ({})): Promise<VirtualDevice[]> {
      const rows = Array.from({ length: count }, (_, index) => {
        const { endpoint, ...fields } = fieldsOf(index);
        return { device: world.push.device(endpoint), fields };
      });
      for (let start = 0; start < count; start += 1000) {
        const subscriptions = rows
          .slice(start, start + 1000)
          .map(({ device, fields }) => ({ ...device.subscription, ...fields }));
        expect((await ok("POST", "/subscriptions/import", { subscriptions })).rejected).toEqual([]);
      }
      return rows.map(({ device }) => device);
    },

    /** Accepts a send and gives its id. Nothing goes out until the queues are run. */
    notify: async (fields = {}): Promise<string> => (await ok("POST", "/notify", { ...HELLO, ...fields })).id,
    /** Accepts a send and runs what is due now. */
    async send(fields = {}): Promise<string> {
      const id = await tenant.notify(fields);
      await world.drain();
      return id;
    },
    notification: (id: string) => ok("GET", `/notifications/${id}`),
    counts: async (id: string) => (await tenant.notification(id)).counts,
    deliveries: async (id: string, filter = "") =>
      (await ok("GET", `/notifications/${id}/deliveries?limit=1000${filter}`)).data,
    stats: () => ok("GET", "/stats"),
    /** Sets the month's usage, to stand near a limit without sending that much. */
    async use({ sends = 0, inboxEntries = 0 }) {
      const month = new Date(world.now).toISOString().slice(0, 7);
      await world.sqlIn(
        (await openTeamById(control, teamId)).database,
        "REPLACE INTO usage (teamId, month, sends, inboxEntries) VALUES (?, ?, ?, ?)",
        teamId,
        month,
        sends,
        inboxEntries,
      );
    },
  };
  return tenant;
}
