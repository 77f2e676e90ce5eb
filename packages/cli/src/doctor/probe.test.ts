import type { Probe } from "@shirase/contract/probes";
import { expect, test } from "vitest";
import { judgeProbe } from "./probe.ts";

const SOUND: Probe = {
  id: "prb_1",
  startedAt: "2027-01-01T00:00:00.000Z",
  steps: [{ kind: "queue", name: "queue bulk", status: "done", ms: 0, error: null }],
  address: "203.0.113.7",
  outdatedZones: { api: [], consumer: [] },
};

test.each<[string, Partial<Probe>, RegExp]>([
  [
    "a queue that delivers nothing",
    { steps: [{ ...SOUND.steps[0], status: "waiting", ms: null }] },
    /^fault queue bulk: .*within 90 s.*paused/,
  ],
  [
    "a database that fails",
    { steps: [{ kind: "database", name: "database 2", status: "failed", ms: null, error: "no such table" }] },
    /^fault database 2: no such table.*migrate/,
  ],
  ["a lost address", { address: null }, /^warning address: .*share one rate limit/],
  [
    "old zone rules",
    { outdatedZones: { api: [], consumer: ["America/Edmonton"] } },
    /^warning zone rules: The consumer has old rules for America\/Edmonton\. Local/,
  ],
  ["unknown zone rules", { outdatedZones: { api: [], consumer: null } }, /^warning zone rules: .*did not report/],
])("%s is named, with a remedy", (_, change, finding) => {
  const found = judgeProbe({ ...SOUND, ...change }, 90).filter(({ result }) => result !== "ok");
  expect(found.map(({ result, name, detail, fix }) => `${result} ${name}: ${detail} ${fix}`)).toEqual([
    expect.stringMatching(finding),
  ]);
});
