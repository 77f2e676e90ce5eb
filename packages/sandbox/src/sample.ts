import type { App } from "@shirase/contract/apps";
import type { Page } from "@shirase/contract/fields";
import type { ImportResult } from "@shirase/contract/imports";
import type { Accepted } from "@shirase/contract/notify";
import type { DeclarativePush } from "@shirase/contract/wire";
import { labelBrowsers, startBackdating } from "./sample/backdate.ts";
import { addExperiment } from "./sample/experiment.ts";
import { addJourneys } from "./sample/journeys.ts";
import { pricePlans } from "./sample/plans.ts";
import { addRestraint } from "./sample/restraint.ts";
import { SEGMENTS } from "./sample/segments.ts";
import { openSite } from "./sample/site.ts";
import { CAMPAIGNS, POSTS, type Post, SAMPLE_TAG, UPCOMING, WEEKLY_MENU } from "./sample/story.ts";
import { addTemplates } from "./sample/templates.ts";
import { chance, makeVisitors, timeOfDay, type Visitor } from "./sample/visitors.ts";
import { whenDone } from "./sample/when-done.ts";
import { bodyOf } from "./stack/http.ts";
import type { Stack } from "./stack.ts";

const MARK = " (sample data)";

/**
 * Fills the demo app with a month of history, once. Every push in it really goes to a virtual device, so its logs,
 * counts and charts agree with each other.
 */
export async function fillSample(stack: Stack, devices = 600): Promise<void> {
  const { api, appId } = stack;
  if (bodyOf(await api<Page<unknown>>("GET", `/subscriptions?tag=${SAMPLE_TAG}&limit=1`)).data.length > 0) return;
  const { name } = bodyOf(await api<App>("GET", `/apps/${appId}`));
  bodyOf(await api("PATCH", `/apps/${appId}`, { name: name.replace(MARK, "") + MARK }));

  await pricePlans(stack);
  await openSite(stack);

  const db = await stack.db();
  const backdater = await startBackdating(db, appId);
  const visitors = makeVisitors(stack, devices);
  for (const [day, post] of POSTS.entries()) {
    await enroll(
      stack,
      visitors.filter((visitor) => visitor.day === day),
    );
    const present = visitors.filter((visitor) => visitor.day <= day);
    scriptTrouble(present, day);
    const id = await send(stack, post);
    if (day < POSTS.length - 1) await backdater.moveBack(id, timeOfDay(day));
    await click(stack, present, id, day);
  }
  await addExperiment(stack, visitors);
  await labelBrowsers(db, appId, visitors);

  const localTime = `${new Date(timeOfDay(POSTS.length + 2)).toISOString().slice(0, 10)}T09:00`;
  bodyOf(await api("POST", "/notify", { ...UPCOMING, to: { topics: ["deals"] }, category: "deals", localTime }));
  bodyOf(await api("PUT", "/schedules/sample-weekly-menu", WEEKLY_MENU));
  for (const [label, where] of Object.entries(SEGMENTS))
    bodyOf(await api("PUT", `/segments/${encodeURIComponent(label)}`, { where }));
  await addRestraint(stack);
  await addJourneys(
    stack,
    visitors.flatMap(({ user }) => user?.id ?? []),
  );
  await addTemplates(stack);
  // Paused, since the sample must reach no other machine.
  const feed = { url: "https://recipes.example.com/", enabled: false };
  bodyOf(await api("PUT", "/feeds/sample-blog", feed));
}

async function enroll(stack: Stack, visitors: Visitor[]): Promise<void> {
  const lists = {
    users: visitors.flatMap(({ user }) => user ?? []),
    subscriptions: visitors.map(({ subscription }) => subscription),
  };
  for (const [name, rows] of Object.entries(lists).filter(([, rows]) => rows.length > 0)) {
    const [rejected] = bodyOf(await stack.api<ImportResult>("POST", `/${name}/import`, { [name]: rows })).rejected;
    if (rejected) throw new Error(`The sample does not fit this app: ${rejected.error}`);
  }
}

/** Some devices leave, and a few were subscribed under a key that the app no longer has. */
function scriptTrouble(visitors: Visitor[], day: number): void {
  for (const [index, { device }] of visitors.entries()) {
    if (index % 97 === 11) device.answerAlways({ status: 403, body: '{"reason":"VapidPkHashMismatch"}' });
    else if (chance("leaves", index, day) < 0.002) device.unsubscribe();
  }
}

async function send(stack: Stack, [audience, title, body]: Post): Promise<string> {
  const fields =
    audience === "all"
      ? { to: { tags: { any: [SAMPLE_TAG] } }, category: "news" }
      : audience === "members"
        ? {
            to: { tags: { all: ["member"] } },
            category: "orders",
            inbox: true,
            actions: [{ action: "view", title: "View" }],
          }
        : { to: { topics: [audience] }, category: audience };
  // Quiet hours would hold some of it back until the morning.
  const { id } = bodyOf(
    await stack.api<Accepted>("POST", "/notify", {
      title,
      body,
      ...fields,
      ...CAMPAIGNS[audience],
      bypassQuietHours: true,
    }),
  );
  await whenDone(stack, id);
  return id;
}

async function click(stack: Stack, visitors: Visitor[], notificationId: string, day: number): Promise<void> {
  const appeal = 0.06 + chance("appeal", day) * 0.08;
  const clicks = visitors.map(async ({ device, endpoint }, index) => {
    const last = device.messages.at(-1);
    if (!last || chance("clicks", index, day) > appeal) return;
    const { notification, shirase }: DeclarativePush = JSON.parse(last.text);
    if (notification.tag !== notificationId || !shirase?.receipt) return;
    bodyOf(await stack.api("POST", "/receipts", { receipt: shirase.receipt, event: "clicked" }, stack.keys.subscribe));
    const buys = chance("buys", index, day) < (POSTS[day]?.[0] === "deals" ? 0.5 : 0.1);
    const event = buys
      ? { name: "purchase", value: 20 + Math.round(chance("spends", index, day) * 40) }
      : { name: "recipe_viewed", data: { title: notification.title } };
    bodyOf(await stack.api("POST", "/events", { ...event, endpoint }));
  });
  await Promise.all(clicks);
}
