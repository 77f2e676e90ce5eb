import { WEBHOOK_EVENTS } from "@shirase/contract/webhook-events";
import { LOOK_AHEAD } from "@shirase/core/platform/wakes";
import { type Call, type Invocation, Killed } from "../../../../tests/harness/limits.ts";
import type { TestTenant } from "../../../../tests/harness/tenant.ts";
import { createTimeline } from "../../../../tests/harness/timeline.ts";
import { DAY, MINUTE, SECOND } from "../../../../tests/harness/world.ts";
import { createDice } from "./dice.ts";
import { type CallFault, type Fate, injectFaults } from "./faults.ts";
import { checkInvariants } from "./invariants.ts";
import { checkMove, MOVE_TIME, requestMove } from "./move.ts";
import type { Pledge, Story } from "./pledges.ts";
import { type Character, type Push, serve, type Told } from "./services.ts";
import { broadcast, lastOfTheQuota, STORIES } from "./stories.ts";
import { type Device, RECEIVER, SPARE, type Town } from "./town.ts";

export type Run = ReturnType<typeof createRun>;

/** Takes the place of a seed's own choice of stories and faults. */
export interface Script {
  story: Story;
  moves?: boolean;
  fault(call: Call): CallFault | undefined;
}

/** Full batches cost a second of cryptography, so only this share of the seeds has them. */
const CROWDED_EVERY = 40;
/** Tracing everyone takes some twenty requests, so only this share of the seeds does. */
const TRACED_EVERY = 5;
/** A move copies 4,000 subscriptions, and the next seed needs them back. */
const MOVES_EVERY = 6;
const AILMENTS: Character[] = ["flaky", "flaky", "flaky", "flaky", "gone", "gone", "refusing", "down"];

function createRun(town: Town, seed: number, script?: Script) {
  const { world, start } = town;
  const crowded = seed % CROWDED_EVERY === 0;
  const moves = script ? script.moves === true : !crowded && seed % MOVES_EVERY === 0;
  const home = crowded ? 2 : 1;
  const run = {
    world,
    start,
    crowded,
    moves,
    home,
    /** Those that the seed writes to. The first one's cron always runs. */
    databases: [...new Set([1, home, moves ? SPARE : home])],
    /** In the database where the team ends up. */
    read: (...queries: string[]) => town.read(moves ? SPARE : home, ...queries),
    dice: createDice(seed),
    timeline: createTimeline(world),
    app: crowded ? town.paper : town.shop,
    devices: crowded ? town.readers : town.shoppers,
    characters: new Map<Device, Character>(),
    fates: new Map<Invocation, Fate>(),
    pledges: [] as Pledge[],
    pushes: [] as Push[],
    clicks: [] as Push[],
    told: [] as Told[],
    /** Feeds, by their URL. */
    sites: new Map<string, string>(),
    hasWebhook: false,
    traced: !crowded && seed % TRACED_EVERY === 0,
    usedBefore: 0,
    /** The faults and their effects, for a failure's report and to show that each occurs. */
    notes: [] as { at: number; what: string; where: string }[],
    note: (what: string, where = "") => void run.notes.push({ at: world.now - start, what, where }),

    /** Asks until it has an answer, as a careful client does. Only the quota, or `refusal`, may refuse it. */
    async ask(app: TestTenant, method: string, path: string, body?: unknown, headers = {}, refusal = "") {
      for (let pause = SECOND; ; pause = Math.min(2 * pause, MINUTE)) {
        const answer = await app.api(method, path, body, { headers }).catch((error) => {
          if (!(error instanceof Killed)) throw error;
        });
        if (answer?.status < 300 || ["MONTHLY_LIMIT_EXCEEDED", refusal].includes(answer?.body.code)) return answer;
        if (answer && answer.status !== 500 && answer.body.code !== "RATE_LIMITED")
          throw new Error(`${method} ${path}: ${JSON.stringify(answer.body)}`);
        run.note(
          answer?.body.error.includes("being moved") ? "a request met the fence" : "a request was repeated",
          path,
        );
        await run.timeline.wait(pause);
      }
    },
  };
  return run;
}

function chooseStories({ dice, crowded, moves }: Run): Story[] {
  if (crowded) return [broadcast];
  if (!moves && dice.chance(0.06)) return [lastOfTheQuota];
  return Array.from({ length: dice.pick([1, 1, 2]) }, () => dice.pick(Object.values(STORIES)));
}

/** When cron next has work. The runs before that would change nothing, and are left out to save time. */
async function nextCronWork({ read, start, moves, world }: Run): Promise<number> {
  const [move] = moves ? await world.sql("SELECT step, resumeAt FROM moves") : [];
  if (move && move.step !== "purging") return world.now;
  const times = [
    ...["notifications", "batches", "digests", "feeds", "journeys", "webhooks"].map(
      (table) => `SELECT sweepAt AS at FROM ${table}`,
    ),
    ...["(SELECT nextAt FROM reminders WHERE groupKey IS NULL)", "reminderGroups", "schedules"].map(
      (table) => `SELECT nextAt - ${LOOK_AHEAD} AS at FROM ${table} WHERE nextAt < ${start + DAY}`,
    ),
  ];
  const earliest = times.map((query) => `(SELECT min(at) FROM (${query}))`);
  const [[{ at }]] = await read(`SELECT min(value) AS at FROM json_each(json_array(${earliest}))`);
  return Math.min(at ?? Infinity, move?.resumeAt ?? Infinity);
}

async function runUntilSettled(run: Run) {
  const { dice, timeline, world } = run;
  await timeline.run(dice.between(0, MINUTE));
  while (world.now < run.start + DAY) {
    const cronAt = await nextCronWork(run);
    const next = Math.min(cronAt, timeline.nextAt());
    if (next === Infinity) return;
    if (cronAt <= world.now) {
      timeline.start(world.cron);
      if (dice.chance(0.25)) {
        timeline.start(world.cron, dice.between(0, 30));
        run.note("cron overlapped");
      }
    }
    await timeline.run(Math.max(1, Math.ceil((next - world.now) / MINUTE)) * MINUTE);
  }
  throw new Error("There is still work to do after a day");
}

/** Plays one seed to its end and checks the invariants. The same seed takes the same course every time. */
export async function simulate(town: Town, seed: number, script?: Script): Promise<Run> {
  const run = createRun(town, seed, script);
  await town.reset(run.databases);
  const { dice, world } = run;
  try {
    world.runtime.random = dice.random;
    const ailing = script ? 0 : dice.between(0, run.crowded ? 40 : 4);
    for (let count = 0; count < ailing; count++) run.characters.set(dice.pick(run.devices), dice.pick(AILMENTS));
    run.hasWebhook = script !== undefined || dice.chance(0.3);
    if (run.hasWebhook) await run.app.ok("POST", "/webhooks", { url: RECEIVER, events: WEBHOOK_EVENTS });
    serve(run);
    injectFaults(run, script?.fault);

    const checks = [];
    for (const [index, story] of (script ? [script.story] : chooseStories(run)).entries()) {
      run.note(`story ${story.name}`);
      const delay = run.moves ? dice.between(0, MOVE_TIME) : 0;
      run.timeline.start(async () => checks.push(await story(run, `${story.name}${index}`)), delay);
    }
    if (run.moves) run.timeline.start(() => requestMove(run));
    await runUntilSettled(run);
    if (run.moves) await checkMove(run);
    await checkInvariants(run);
    for (const check of checks) await check?.();
    return run;
  } catch (error) {
    const course = run.notes.map(({ at, what, where }) => `  ${(at / SECOND).toFixed(3)} s  ${what}  ${where}`);
    error.message = `Seed ${seed}: ${error.message}\nRun it alone with SEEDS=${seed}-${seed}. Its course:\n${course.join("\n")}`;
    throw error;
  }
}
