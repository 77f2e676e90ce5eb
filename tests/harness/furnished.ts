import { rss } from "./feed-shapes.ts";
import { HELLO } from "./tenant.ts";
import type { World } from "./world.ts";

/** A tenant that has one of everything, each holding the word `secret`, with the id that each kind of path takes. */
export async function furnishedTenant(world: World, secret: string, teamId = "", database = 1) {
  const app = await world.tenant({ teamId, database });
  const userId = `${secret}-user`;
  const device = await app.subscribe({
    endpoint: `https://fcm.googleapis.com/fcm/send/${secret}`,
    userId,
    tags: [secret],
    topics: [secret],
    timezone: "Asia/Tokyo",
  });
  const payload = { ...HELLO, title: secret };
  await app.ok("PUT", `/users/${userId}`, { tags: [secret], attributes: { [secret]: secret } });
  await app.ok("POST", "/events", { name: secret, userId, data: { secret } });
  await app.ok("PUT", `/users/${userId}/reminders/${secret}`, { time: "03:00", payload });
  await app.ok("POST", `/resources/${secret}-old/revoke`);
  await app.ok("POST", `/resources/${secret}-old/resolve`);
  device.answer(500, 500, 500, 500);
  const notificationId = await app.notify({ ...payload, inbox: true, eventKey: secret, resources: [secret] });
  await world.run(20 * 60_000);
  await app.ok("PUT", `/schedules/${secret}`, { time: "03:00", timezone: "UTC", payload });
  await app.ok("PUT", `/templates/${secret}`, { payload });
  await app.ok("PUT", `/drafts/${secret}`, { send: payload });

  await app.ok("PUT", `/segments/${secret}`, { where: { tag: secret } });
  const feedUrl = `https://${secret}.example.com/feed.xml`;
  world.push.device(feedUrl).answerAlways({ status: 200, body: rss([{ slug: secret }]) });
  await app.ok("PUT", `/feeds/${secret}`, { url: feedUrl, enabled: false });

  await app.ok("PUT", `/journeys/${secret}`, {
    trigger: { event: secret },
    steps: [{ wait: 300 * 86_400 }, { send: payload }],
  });
  await app.ok("POST", "/events", { name: secret, userId, data: { secret } });

  const webhook = await app.ok("POST", "/webhooks", {
    url: `https://${secret}.example.com/`,
    events: ["quota.warning"],
  });
  const message = await app.ok("POST", `/webhooks/${webhook.id}/test`);
  await world.drain();

  const firstId = async (path: string) => (await app.ok("GET", path)).data[0].id;
  const ids = {
    apps: app.id,
    subscriptions: device.id,
    notifications: notificationId,
    "dead-letters": await firstId("/dead-letters"),
    keys: (await app.ok("POST", "/keys", { name: secret, scope: "notify" })).id,
    inbox: await firstId(`/users/${userId}/inbox`),
    webhooks: webhook.id,
    messages: message.id,
    users: userId,
    reminders: secret,
    schedules: secret,
    segments: secret,
    feeds: secret,
    journeys: secret,
    resources: secret,
    plans: "pro",
    logins: "login_unknown",
    probes: "prb_unknown",
    templates: secret,
    drafts: secret,
  };

  /** Fills each parameter with the id of the collection that stands before it. */
  const fill = (path: string) =>
    path.replace(/([\w-]+)\/:\w+/g, (_, collection) => {
      if (!(collection in ids))
        throw new Error(`furnishedTenant has no ${collection}. Add one, so that its routes are tested.`);
      return `${collection}/${ids[collection]}`;
    });
  return { ...app, device, userId, feedUrl, ids, fill };
}
