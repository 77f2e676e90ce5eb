import { fieldError, ShiraseError } from "@shirase/contract/errors";
import type { Filter } from "@shirase/contract/filters";
import { placeSteps } from "@shirase/contract/journey-steps";
import type { Journey, JourneyChange, JourneyDefinition, JourneyInput, Running } from "@shirase/contract/journeys";
import { LIMITS } from "@shirase/contract/limits";
import { and, eq, gt, isNotNull, isNull, ne, or, type SQL, sql } from "drizzle-orm";
import type { App } from "../../apps/app.ts";
import { audit } from "../../apps/audit.ts";
import { commitWithinStorage } from "../../apps/storage.ts";
import { ensureSegmentsExist, expandWith, readDefinitions } from "../../audience/expand-filter.ts";
import type { Message } from "../../content/message.ts";
import { resolveLiquidMessage } from "../../content/resolve.ts";
import { hasRow, WROTE } from "../../platform/audit.ts";
import { commit, ensure, type Statement, untilCommitted } from "../../platform/commit.ts";
import type { Core } from "../../platform/core.ts";
import { HOUR } from "../../platform/time.ts";
import { wakeJourneys } from "./advance.ts";
import { getJourney, named, selectJourney } from "./journeys.ts";
import { type JourneyRow, journeyCounts, journeys, journeyVersions } from "./schema.ts";
import { dropUnusedVersions, eventsHeard, ofJourney } from "./versions.ts";

/** Checks what the contract cannot: segments, templates, Liquid and sizes. */
async function resolve(
  core: Core,
  app: App,
  definition: JourneyDefinition,
): Promise<{ messages: Record<string, Message>; filters: Filter[] }> {
  const placed = placeSteps(definition.steps);
  const asked = placed.flatMap(({ path, step }): [string, Filter][] => ("if" in step ? [[`${path}.if`, step.if]] : []));
  if (definition.where) asked.unshift(["where", definition.where]);
  const filters = asked.map(([, filter]) => filter);
  const segments = await readDefinitions(core, app.id, filters);
  for (const [path, filter] of asked) expandWith(segments, filter, path);

  const messages: Record<string, Message> = {};
  for (const { path, step } of placed) {
    if (!("send" in step)) continue;
    messages[path] = await resolveLiquidMessage(core, app, step.send, {
      audience: "users",
      personal: true,
      path: `${path}.send.`,
    });
    if (new Blob([JSON.stringify(messages[path])]).size > LIMITS.reminderBytes)
      throw fieldError(
        "PAYLOAD_TOO_LARGE",
        `${path}.send`,
        `must be at most ${LIMITS.reminderBytes} bytes, with its languages and template`,
      );
  }
  if (new Blob([JSON.stringify([definition, messages])]).size > 2 * LIMITS.journeyBytes)
    throw fieldError("PAYLOAD_TOO_LARGE", "steps", `must be at most ${LIMITS.journeyBytes} bytes together`);
  return { messages, filters };
}

/** Whatever else changes, the revision is raised and cron will look for versions that nobody is in any more. */
function change(
  core: Core,
  selected: SQL | undefined,
  set: Partial<JourneyRow>,
  running: Running | undefined,
): Statement[] {
  const now = core.now();
  const stop = running === "stop";
  return [
    wakeJourneys(core, and(selected, stop ? undefined : sql`${journeys.dueAt} <= ${now}`)),
    core.db
      .update(journeys)
      .set({
        ...set,
        updatedAt: now,
        revision: sql`${journeys.revision} + 1`,
        epoch: sql`${journeys.epoch} + ${Number(stop)}`,
        tidyAt: sql`min(coalesce(${journeys.tidyAt}, ${now + HOUR}), ${now + HOUR})`,
      })
      .where(selected),
  ];
}

/** Pauses or resumes it, or stops its runs. */
function steer(core: Core, app: App, label: string, { enabled, running }: Partial<JourneyChange>): Statement[] {
  const differs = or(
    enabled === undefined ? undefined : ne(journeys.enabled, enabled),
    running === "stop" ? gt(journeys.active, 0) : undefined,
  );
  const when = hasRow(journeys, named(app, label), differs ?? sql`false`);
  return [
    ...audit(core, app.id, "journey.changed", { target: label, when }),
    ...change(core, named(app, label), { enabled }, running),
  ];
}

function tooMany(guard: string | undefined): ShiraseError | undefined {
  if (guard === "journeyLimit") {
    const problem = `would be one too many: an app can have ${LIMITS.journeysPerApp} journeys, with deleted ones that people are still in`;
    return fieldError("INVALID_INPUT", "label", problem);
  }
  const message = `People are still in ${LIMITS.journeyVersions} versions of this journey. Wait for them, or save it with running: "stop".`;
  return guard === "versionLimit" ? new ShiraseError("CONFLICT", message) : undefined;
}

/** A changed definition, or a changed template, makes a new version. The same again changes nothing. */
export async function putJourney(core: Core, app: App, label: string, input: JourneyInput): Promise<Journey> {
  const { enabled, running, ...definition } = input;
  await untilCommitted(async () => {
    const { messages, filters } = await resolve(core, app, definition);
    const [old] = await selectJourney(core, app, label);
    if (old && JSON.stringify([old.definition, old.messages]) === JSON.stringify([definition, messages])) {
      const unchanged = running === "finish" && (enabled ?? old.journey.enabled) === old.journey.enabled;
      return unchanged || (await commit(core, steer(core, app, label, { enabled, running })));
    }
    const now = core.now();
    const [version, listensTo] = [(old?.journey.version ?? 0) + 1, eventsHeard(definition)];
    const current = { version, triggerEvent: definition.trigger.event ?? null };
    const stored = (column: typeof journeys.id | typeof journeys.version): SQL =>
      sql`(SELECT ${column} FROM ${journeys} WHERE ${named(app, label)})`;
    const insertVersion = core.db.insert(journeyVersions).values({
      ...{ appId: app.id, journeyId: stored(journeys.id), version, definition, messages, listensTo },
      ...{ keyField: definition.key, exitOn: definition.exitOn ?? [] },
    });
    const inUse = core.db.$count(
      journeys,
      and(eq(journeys.appId, app.id), or(isNull(journeys.deletedAt), gt(journeys.active, 0))),
    );
    const writes = old
      ? [
          ensure("sameJourney", sql`${stored(journeys.id)} = ${old.journey.id}`),
          ...change(core, named(app, label), { ...current, enabled }, running),
          insertVersion,
          ...dropUnusedVersions(core, old.journey),
          ...(running === "stop"
            ? []
            : [ensure("versionLimit", sql`${waitedVersions(old.journey)} < ${LIMITS.journeyVersions}`)]),
        ]
      : [
          ensure("journeyLimit", sql`${inUse} < ${LIMITS.journeysPerApp}`),
          core.db.insert(journeys).values({
            ...{ appId: app.id, label, enabled: enabled ?? true, listensTo, ...current },
            ...{ queue: "direct", createdAt: now, updatedAt: now },
          }),
          insertVersion,
        ];
    const { ok, failedGuard } = await commitWithinStorage(core, app, [
      ensure("sameVersion", sql`coalesce(${stored(journeys.version)}, 0) = ${version - 1}`),
      ...ensureSegmentsExist(app.id, filters),
      ...writes,
      ...audit(core, app.id, old ? "journey.changed" : "journey.created", { target: label }),
    ]);
    const refusal = tooMany(failedGuard);
    if (refusal) throw refusal;
    return ok || null;
  });
  return getJourney(core, app, label);
}

function waitedVersions(journey: JourneyRow): SQL {
  return sql`(SELECT count(DISTINCT ${journeyCounts.version}) FROM ${journeyCounts}
    WHERE ${ofJourney(journeyCounts, journey)} AND ${journeyCounts.waiting} > 0)`;
}

export async function changeJourney(
  core: Core,
  app: App,
  label: string,
  { enabled, running }: JourneyChange,
): Promise<Journey> {
  await commit(core, steer(core, app, label, { enabled, running }));
  return getJourney(core, app, label);
}

/** The label is free at once. A stop also reaches those who were left to finish an earlier journey of that label. */
export async function deleteJourney(core: Core, app: App, label: string, running: Running): Promise<void> {
  const finishing = and(eq(journeys.appId, app.id), eq(journeys.label, label), isNotNull(journeys.deletedAt));
  await commit(core, [
    ...(running === "stop" ? change(core, finishing, {}, running) : []),
    ...change(core, named(app, label), { enabled: false, deletedAt: core.now() }, running),
    ...audit(core, app.id, "journey.deleted", { target: label, when: WROTE }),
  ]);
}
