import { expect } from "vitest";
import type { VirtualDevice } from "./push-service.ts";
import { SECOND, type World } from "./world.ts";

/** Reports a click a second from now, on the device's last push unless `push` picks another. It waits in its queue. */
export async function reportClick(world: World, device: VirtualDevice, { push = -1, action = undefined } = {}) {
  world.advance(SECOND);
  const { receipt } = device.received().at(push).shirase;
  expect((await world.request("POST", "/api/v1/receipts", { receipt, event: "clicked", action })).status).toBe(204);
}

export async function click(world: World, device: VirtualDevice, options = {}) {
  await reportClick(world, device, options);
  await world.drain();
}
