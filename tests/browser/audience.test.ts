import { readFile } from "node:fs/promises";
import { expect, test } from "vitest";
import { describeInChromium } from "../support/chromium.ts";
import { PATIENT, visit } from "./dashboard-visit.ts";
import { useChromium } from "./snippet-chromium.ts";

describeInChromium("attributes, events and reports", () => {
  const rig = useChromium();
  const get = async (path: string) => (await rig.stack.api("GET", path)).body;

  test("the dashboard edits a user's attributes, and shows their events and what a push earned", async () => {
    const { stack } = rig;
    const problems = [];
    const device = await stack.subscribe({ userId: "ana", country: "DE" });
    const send = { title: "Sale", body: "Now", campaign: "spring", actions: [{ action: "buy", title: "Buy now" }] };
    const { id } = (await stack.api("POST", "/notify", { ...send, to: { userIds: ["ana", "bo"] } })).body;
    await expect.poll(() => device.messages.length, PATIENT).toBe(1);
    const { receipt } = JSON.parse(device.messages[0].text).shirase;
    await stack.api("POST", "/receipts", { receipt, event: "clicked", action: "buy" });
    const member = await visit(rig.chromium, stack.url, problems, stack.cookie);
    const open = (path: string) => member.page.goto(`/apps/${stack.appId}${path}`);
    await stack.api("POST", "/events", { name: "purchase", userId: "ana", value: 12.5, data: { order: "A-7" } });

    await open("/users/profile?id=ana");
    await member.card("Recent events").see("12.50 USD");
    await member.press("Set an attribute");
    await member.dialog.field("Number").check();
    await member.dialog.fill({ Name: "orders", Value: "3" });
    await member.dialog.confirm("Set");
    await member.row("orders").see("Number");
    expect((await get("/users/ana")).attributes).toEqual({ orders: 3 });
    expect(await member.faults()).toEqual([]);
    await member.row("orders").press("Unset");
    await member.dialog.confirm("Unset the attribute");
    await member.card("Attributes").see("No attributes yet");

    await expect.poll(async () => (await get("/reports")).total.conversions.count, PATIENT).toBe(1);
    await open(`/trace?q=${device.id}`);
    await member.card(`Device ${device.id}`).see("Germany");
    await member.card("Recent events").see("A-7");
    await open(`/notifications/${id}`);
    await member.card("Conversions").see("12.50 USD");
    await member.card("What was pressed").see("Buy now");
    await member.menu.follow("Overview");
    await member.card("Devices lost after each send").see("Not yet known");
    await member.menu.follow("Reports");
    await member.row("spring").see("12.50 USD");
    expect(await member.faults()).toEqual([]);
    const [download] = await Promise.all([member.page.waitForEvent("download"), member.press("Download CSV")]);
    expect(await readFile(await download.path(), "utf8")).toContain('"spring","1","1","1","12.5"');
    expect(problems).toEqual([]);
  });
});
