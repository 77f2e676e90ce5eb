import type { VirtualDevice } from "./push-service.ts";
import type { World } from "./world.ts";

export const VARIANTS = [
  { name: "plain", title: "A" },
  { name: "urgent", title: "B" },
];

export const whoGot = (devices: VirtualDevice[], title: string) =>
  devices.filter((device) => device.titles().includes(title));

/** Reports a click on the latest push of each device. */
export async function click(world: World, devices: VirtualDevice[]) {
  for (const device of devices) {
    const { receipt } = device.received().at(-1).shirase;
    await world.request("POST", "/api/v1/receipts", { receipt, event: "clicked" });
  }
  await world.drain();
}
