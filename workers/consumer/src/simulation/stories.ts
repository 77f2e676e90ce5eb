import { PLANS } from "@shirase/contract/plans";
import { expect } from "vitest";
import { BLOG, rss } from "../../../../tests/harness/feed-shapes.ts";
import { HOUR, MINUTE, SECOND } from "../../../../tests/harness/world.ts";
import { campaign } from "./campaign-story.ts";
import { EXPERIMENT_STORIES } from "./experiment-stories.ts";
import { journey } from "./journey-story.ts";
import { aMoment, notify, ofUsers, type Pledge, pledge, type Story } from "./pledges.ts";
import { RESTRAINT_STORIES } from "./restraint-stories.ts";
import type { Run } from "./run.ts";
import { type Device, USERS, ZONES } from "./town.ts";

const someUsers = ({ dice }: Run) => [...new Set([dice.pick(USERS), dice.pick(USERS), dice.pick(USERS.slice(0, 2))])];
const members = (run: Run) => ofUsers(run, USERS);

/** The run starts at 01:00 on a Wednesday in Pago Pago. */
function localTime({ dice, start }: Run) {
  const minute = dice.between(5, 9);
  const dueAt = ({ zone }: Device) => start + minute * MINUTE - (ZONES[zone] + 11) * HOUR;
  return { time: `01:0${minute}`, dueAt };
}

async function stop(run: Run, pledged: Pledge, terms: Pledge["stop"], ...request: [string, string, object?]) {
  pledged.stop = terms;
  await run.ask(run.app, ...request);
  terms.at = run.world.now;
}

/** Its sender reads attributes between its claim and its pushes, which is one more place to fail. */
const PERSONALISED = { body: "For {{ user.name | default: user.id }} on {{ device.id }}", vars: {} };

export const broadcast: Story = async (run, title) => {
  pledge(run, title, run.devices);
  await notify(run, title);
};

const targeted: Story = async (run, title) => {
  const userIds = someUsers(run);
  const ttl = run.dice.pick([86_400, 86_400, 90]);
  pledge(run, title, ofUsers(run, userIds), { excuse: ttl === 90 ? "expired" : undefined });
  await notify(run, title, { to: { userIds }, ttl, ...PERSONALISED });
};

/** Each is planned as it is accepted, and those of one request share one claim and one record. */
const burst: Story = async (run, title) => {
  const sends = Array.from({ length: 5 }, (_, index) => [`${title} ${index}`, run.dice.pick(USERS)]);
  for (const [own, userId] of sends) pledge(run, own, ofUsers(run, [userId]));
  const messages = sends.map(([own, userId]) => ({ title: own, body: "Text", to: { userIds: [userId] } }));
  await Promise.all([
    ...messages.slice(0, 2).map((message) => notify(run, message.title, message)),
    run.ask(run.app, "POST", "/notify/bulk", { messages: messages.slice(2) }, { "Idempotency-Key": title }),
  ]);
};

const repeatedRequest: Story = async (run, title) => {
  pledge(run, title, members(run));
  const send = () => notify(run, title, { to: { tags: { any: ["member"] } } });
  const answers = await Promise.all([send(), send(), aMoment(run).then(send)]);
  expect(new Set(answers.map(({ body }) => body.id)).size, "ids for one idempotency key").toBe(1);
};

/** The segment is deleted as soon as that is allowed, which must not be before its send is planned. */
const toSegment: Story = async (run, title) => {
  const path = `/segments/${encodeURIComponent(title)}`;
  pledge(run, title, members(run));
  await run.ask(run.app, "PUT", path, { where: { not: { any: [{ not: { tag: "member" } }, { event: "never" }] } } });
  await notify(run, title, { to: { segment: title } });
  await aMoment(run);
  await run.ask(run.app, "DELETE", path, undefined, {}, "CONFLICT");
};

const cancel: Story = async (run, title) => {
  const pledged = pledge(run, title, run.devices);
  const { body } = await notify(run, title);
  await aMoment(run);
  await stop(run, pledged, { devices: run.devices, code: "canceled" }, "POST", `/notifications/${body.id}/cancel`);
};

const replay: Story = async (run, title) => {
  const devices = ofUsers(run, ["ana"]);
  run.characters.set(devices[0], "down");
  pledge(run, title, devices);
  const { body } = await notify(run, title, { to: { userIds: ["ana"] } });
  await run.timeline.wait(40 * MINUTE);
  const letters = (await run.ask(run.app, "GET", "/dead-letters")).body.data;
  const letter = letters.find(({ notificationId }) => notificationId === body.id);
  if (!letter) return;
  run.note("replayed");
  run.characters.delete(devices[0]);
  await Promise.all([1, 2].map(() => run.ask(run.app, "POST", `/dead-letters/${letter.id}/replay`)));
  return async () => expect((await run.app.ok("GET", "/dead-letters")).data).not.toContainEqual(letter);
};

const later: Story = async (run, title) => {
  const at = run.start + run.dice.between(1, 600) * SECOND;
  const userIds = someUsers(run);
  const messages = userIds.map((userId, index) => {
    const dueAt = at + (index % 2) * MINUTE;
    pledge(run, `${title} for ${userId}`, ofUsers(run, [userId]), { dueAt: () => dueAt });
    return { title: `${title} for ${userId}`, body: "Text", to: { userIds: [userId] }, sendAt: new Date(dueAt) };
  });
  await run.ask(run.app, "POST", "/notify/bulk", { messages }, { "Idempotency-Key": title });
};

const inLocalTime: Story = async (run, title) => {
  const { time, dueAt } = localTime(run);
  pledge(run, title, members(run), { dueAt });
  await notify(run, title, { to: { tags: { all: ["member"] } }, localTime: `2027-03-10T${time}` });
};

/** A rule that is stored only after its time has passed owes nothing, and here a request can take minutes. */
async function putRule(run: Run, path: string, title: string, devices: Device[], { time, dueAt }, to?: object) {
  const pledged = pledge(run, title, devices, { dueAt });
  const rule = { time, days: ["wed"], grace: 86_400, payload: { title, body: "Text" }, to };
  await run.ask(run.app, "PUT", path, rule);
  const late = devices.filter((device) => dueAt(device) <= run.world.now);
  if (late.length > 0) pledged.stop = { devices: late, code: "", leavesNoTrace: true };
  return pledged;
}

const reminders: Story = async (run, title) => {
  const when = localTime(run);
  const [kept, ...others] = someUsers(run).map((userId) => ({ userId, path: `/users/${userId}/reminders/${title}` }));
  const put = ({ userId, path }) => putRule(run, path, `${title} for ${userId}`, ofUsers(run, [userId]), when);
  const [, pledged] = await Promise.all([kept, ...others].map(put));
  if (!pledged?.devices.length) return;
  await run.timeline.wait(when.dueAt(pledged.devices[0]) - run.world.now);
  await aMoment(run);
  const terms = { devices: pledged.devices, code: "reminder_changed", leavesNoTrace: true };
  await stop(run, pledged, terms, "DELETE", others[0].path);
};

const schedule: Story = async (run, title) => {
  await putRule(run, `/schedules/${title}`, title, members(run), localTime(run), { userIds: USERS });
};

/** Two times of one day, and a snooze between them. Its title is changed after each, so that each has its own pledge. */
const routine: Story = async (run, title) => {
  const userId = run.dice.pick(["ana", "ben"]);
  const devices = ofUsers(run, [userId]);
  const { time, dueAt } = localTime(run);
  const first = dueAt(devices[0]);
  const path = run.dice.pick([`/users/${userId}/reminders/${title}`, `/schedules/${title}`]);
  const to = path.startsWith("/schedules") ? { userIds: [userId] } : undefined;
  const calendar = { rrule: "FREQ=DAILY;INTERVAL=3", start: "2027-03-07", until: "2027-03-10" };
  async function next(name: string, at: number) {
    const pledged = pledge(run, `${title} ${name} for ${userId}`, devices, { dueAt: () => at });
    const payload = { title: pledged.title, body: "Text" };
    await run.ask(run.app, "PUT", path, {
      times: [time, time.replace("01", "09")],
      ...calendar,
      grace: 86_400,
      payload,
      to,
    });
    return pledged;
  }
  const pledged = await next("first", first);
  if (first <= run.world.now) pledged.stop = { devices, code: "", leavesNoTrace: true };
  await run.timeline.wait(first + 2 * HOUR - run.world.now);
  if (!to && !pledged.stop) {
    await next("snoozed", run.world.now + HOUR);
    await Promise.all([1, 2].map(() => run.ask(run.app, "POST", `${path}/snooze`, { seconds: 3600 })));
    await run.timeline.wait(3 * HOUR);
  }
  await next("second", first + 8 * HOUR);
};

/** Cron and two requests race to read the post. */
const feed: Story = async (run, title) => {
  const [url, path] = [`${BLOG}/${title}.xml`, `/feeds/${title}`];
  // A read that a fault cuts off is refused with its cause, or shown on the feed.
  const read = async (method: string, at: string, body?: object) => {
    while ((await run.ask(run.app, method, at, body, {}, "INVALID_INPUT")).body.error) await run.timeline.wait(SECOND);
  };
  run.sites.set(url, rss([{ slug: "old" }]));
  await read("PUT", path, { url });
  run.sites.set(url, rss([{ slug: "new", title }, { slug: "old" }]));
  pledge(run, title, run.devices);
  await run.timeline.wait(run.dice.pick([0, 5 * MINUTE]));
  await Promise.all([read("POST", `${path}/poll`), aMoment(run).then(() => read("POST", `${path}/poll`))]);
  await run.ask(run.app, "DELETE", path);
};

const announcement: Story = async (run, title) => {
  pledge(run, title, run.devices, { inbox: USERS });
  const send = (key: string) => notify(run, title, { inbox: true, eventKey: title }, `${title} ${key}`);
  await Promise.all([send("first"), run.dice.chance(0.5) ? send("twin") : aMoment(run).then(() => send("again"))]);
};

const revoke: Story = async (run, title) => {
  const pledged = pledge(run, title, ofUsers(run, ["ana", "ben"]), { inbox: ["ana", "ben", "deviceless"] });
  await notify(run, title, { to: { userIds: pledged.inbox }, inbox: true, resources: [title] });
  await aMoment(run);
  const terms = { devices: ofUsers(run, ["ben"]), code: "resource_revoked" };
  await stop(run, pledged, terms, "POST", `/resources/${title}/revoke`, { userIds: ["ben"] });
  return async () => {
    const { data, unread } = await run.app.ok("GET", "/users/ben/inbox");
    expect(
      data.map((entry) => entry.title),
      "the inbox after a revoke",
    ).not.toContain(title);
    expect(unread, "the unread count").toBe(data.filter(({ readAt }) => readAt === null).length);
  };
};

/** Three sends and a scheduled one race for what is left of the month, which fits two of them at most. */
export const lastOfTheQuota: Story = async (run, title) => {
  run.usedBefore = PLANS.pro.monthlySends - run.dice.between(2, 5);
  await run.timeline.perform({ to: "d1" }, () => run.app.use({ sends: run.usedBefore }));
  const timings = [{}, {}, {}, { sendAt: new Date(run.start + SECOND) }];
  await Promise.all(
    timings.map(async (timing, index) => {
      const { status } = await notify(run, `${title} ${index}`, { to: { userIds: ["ana"] }, ...timing });
      if (status === 202)
        pledge(run, `${title} ${index}`, ofUsers(run, ["ana"]), { excuse: timing.sendAt && "monthly_limit" });
      else run.note("refused for the quota");
    }),
  );
};

/** Any two of these can share a run. */
export const STORIES: Record<string, Story> = {
  broadcast,
  targeted,
  burst,
  repeatedRequest,
  toSegment,
  cancel,
  replay,
  later,
  inLocalTime,
  reminders,
  schedule,
  routine,
  feed,
  journey,
  announcement,
  revoke,
  campaign,
  ...EXPERIMENT_STORIES,
  ...RESTRAINT_STORIES,
};
