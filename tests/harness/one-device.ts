import { createWorld } from "./world.ts";

/** A world with one app that has one browser. */
export async function oneDevice(options: Parameters<typeof createWorld>[0] = {}) {
  const world = await createWorld(options);
  const app = await world.tenant();
  return { world, app, device: await app.subscribe() };
}

export const statusOf = async (app, device) => (await app.ok("GET", `/subscriptions/${device.id}`)).status;
