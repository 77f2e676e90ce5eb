import fc from "fast-check";
import { afterEach, expect, test, vi } from "vitest";
import { ROLES } from "./blueprint.ts";
import { keyId, planKeys } from "./master-key.ts";

vi.mock("../output.ts");
afterEach(() => vi.unstubAllEnvs());

const [OLD, NEW] = ["o".repeat(43), "n".repeat(43)];
const NO_WORKERS = { consumer: undefined, api: undefined };
const fileWith = (...keys) => ({ path: "keys.txt", keys, add: (key) => keys.push(key) });
const holding = (key) => ({ secrets: ["MASTER_KEY"], vars: { MASTER_KEY_ID: keyId(key) } });
const both = (key) => ({ consumer: holding(key), api: holding(key) });

test("a run that failed before any upload leaves its key to the next", async () => {
  const file = fileWith();
  await planKeys(NO_WORKERS, [], file, false);
  const { changes } = await planKeys(NO_WORKERS, [], file, false);
  expect(file.keys).toEqual([changes.consumer.secrets.MASTER_KEY]);
});

test("a database that outlived its Workers gets no new key", async () => {
  const file = fileWith(NEW);
  await expect(planKeys(NO_WORKERS, [keyId(OLD)], file, false)).rejects.toThrow(`with the id ${keyId(OLD)}`);
  expect(file.keys).toEqual([NEW]);
});

test("another key in the environment does not replace the one in use", async () => {
  vi.stubEnv("SHIRASE_MASTER_KEY", NEW);
  await expect(planKeys(both(OLD), [], fileWith(), false)).rejects.toThrow("is not the key in use");
});

test("a key that was set by hand is left alone", async () => {
  const workers = { consumer: undefined, api: { secrets: ["MASTER_KEY"], vars: {} } };
  await expect(planKeys(workers, [], fileWith(OLD), false)).rejects.toThrow("this command did not set");
});

test("a rotation can take both keys from the environment, and then saves neither", async () => {
  vi.stubEnv("SHIRASE_MASTER_KEY", NEW);
  vi.stubEnv("SHIRASE_PREVIOUS_MASTER_KEY", OLD);
  const file = fileWith();
  const { changes } = await planKeys(both(OLD), [keyId(OLD)], file, true);
  expect([changes.api.secrets, file.keys]).toEqual([{ MASTER_KEY: NEW, PREVIOUS_MASTER_KEY: OLD }, []]);
});

test("a backup from before a rotation brings its key back as the previous one", async () => {
  const { changes } = await planKeys(both(NEW), [keyId(OLD)], fileWith(OLD, NEW), false);
  expect(ROLES.map((role) => changes[role].secrets)).toEqual(Array(2).fill({ PREVIOUS_MASTER_KEY: OLD }));
});

test("whichever runs fail, on whichever computer, each Worker can open all that is sealed", async () => {
  const run = fc.record({
    computer: fc.nat(1),
    rotate: fc.boolean(),
    stepsDone: fc.nat(6),
    afterwards: fc.constantFrom("nothing", "a new app", "some resealing", "all resealed"),
  });
  const property = fc.asyncProperty(fc.array(run, { minLength: 4, maxLength: 12 }), async (runs) => {
    const files = [fileWith(), fileWith()];
    const live = {};
    let sealed = [];
    const view = (role) => live[role] && { vars: live[role].vars, secrets: Object.keys(live[role].secrets) };

    for (const { computer, rotate, stepsDone, afterwards } of runs) {
      const workers = { consumer: view("consumer"), api: view("api") };
      const plan = await planKeys(workers, [...new Set(sealed)].map(keyId), files[computer], rotate).catch((error) => {
        expect(error.message).toContain("will not replace it");
      });
      if (!plan) continue;
      const steps = [
        () => plan.incoming && live.api && Object.assign(live.api.secrets, { PREVIOUS_MASTER_KEY: plan.incoming }),
        ...ROLES.flatMap((role) => {
          const { vars, secrets, remove } = plan.changes[role];
          return [
            () => remove.map((name) => delete live[role].secrets[name]),
            () => Object.assign(live, { [role]: { vars, secrets: { ...live[role]?.secrets, ...secrets } } }),
          ];
        }),
      ];
      for (const step of steps.slice(0, stepsDone)) step();
      if (!live.api) continue;

      if (afterwards === "a new app") sealed.push(live.api.secrets.MASTER_KEY);
      if (afterwards === "some resealing" && sealed.length > 0) sealed.push(live.consumer.secrets.MASTER_KEY);
      if (afterwards === "all resealed") sealed = sealed.map(() => live.consumer.secrets.MASTER_KEY);
      for (const role of ROLES) expect(Object.values(live[role].secrets)).toEqual(expect.arrayContaining(sealed));
    }
  });
  await fc.assert(property, { seed: 8030, numRuns: 200 });
});
