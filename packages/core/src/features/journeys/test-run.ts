import { fieldError, notFound } from "@shirase/contract/errors";
import type { JourneyTest, JourneyTested } from "@shirase/contract/journeys";
import { eq, sql } from "drizzle-orm";
import type { App } from "../../apps/app.ts";
import { audit } from "../../apps/audit.ts";
import { apps } from "../../apps/schema.ts";
import { storageExceeded } from "../../apps/storage.ts";
import { devicePerson, userPerson } from "../../audience/events/people.ts";
import { usersNamed } from "../../audience/indexes.ts";
import { subscriptions, users } from "../../audience/schema.ts";
import { commit, ensure, untilCommitted } from "../../platform/commit.ts";
import type { Core } from "../../platform/core.ts";
import { serialOf } from "../../platform/ids.ts";
import { wakeIfDue } from "./advance.ts";
import { selectJourney } from "./journeys.ts";
import { keyOf, newRun, type Run, rehearse } from "./machine.ts";
import { withAnswers } from "./people.ts";
import { RUN_BYTES_STORED, roomForRuns } from "./room.ts";
import { toVersion } from "./versions.ts";
import { writeProgress } from "./write-page.ts";

/** Takes one person through the journey as it is saved, now: it need not be enabled, and `where` is not asked. */
export function testJourney(core: Core, app: App, label: string, test: JourneyTest): Promise<JourneyTested> {
  const { userId, data, events = [] } = test;
  const deviceId = serialOf("sub", test.subscriptionId ?? "");
  const person = userId === undefined ? devicePerson(deviceId) : userPerson(userId);
  const exists =
    userId === undefined
      ? sql`EXISTS (SELECT 1 FROM ${subscriptions} WHERE ${subscriptions.id} = ${deviceId} AND +${subscriptions.appId} = ${app.id})`
      : sql`EXISTS (SELECT 1 FROM ${users} WHERE ${usersNamed(app.id, [userId])})`;

  return untilCommitted(async () => {
    const [[found], [pool]] = await Promise.all([
      selectJourney(core, app, label),
      core.db.select({ stored: RUN_BYTES_STORED }).from(apps).where(eq(apps.id, app.id)),
    ]);
    if (!found) throw notFound("journey");
    if (roomForRuns(app, pool?.stored ?? 0) < 1) throw storageExceeded(app);
    const [{ journey }, version, now] = [found, toVersion(found), core.now()];
    const steps = await withAnswers(core, app.id, (matches) =>
      rehearse(version, events, (filter) => matches(person, filter)),
    );

    const event = journey.triggerEvent === null ? null : { name: journey.triggerEvent, data };
    const signal = { person, owner: person, event, version: journey.version, epoch: journey.epoch, createdAt: now };
    const run: Run = {
      ...newRun(signal, journey.version, journey.lastRun + 1, keyOf(version.key, event)),
      ...{ test: true, step: steps.at(-1) as string, ending: "completed", endedAt: now },
    };
    const { statements, notificationIds } = writeProgress(core, app, {
      ...{ journey, versions: new Map([[journey.version, version]]), before: [], runs: [run], overLimit: 0 },
      visits: steps.map((step) => ({ run, step })),
    });
    const { ok, failedGuard } = await commit(core, [
      ensure("personExists", exists),
      ...statements,
      wakeIfDue(core, journey.id),
      ...audit(core, app.id, "journey.tested", { target: label }),
    ]);
    if (failedGuard === "personExists") {
      const [field, kind] = userId === undefined ? ["subscriptionId", "subscription"] : ["userId", "user"];
      throw fieldError("NOT_FOUND", field, `is no ${kind} of this app`);
    }
    return ok ? { steps, notificationIds } : null;
  });
}
