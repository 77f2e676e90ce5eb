import { JourneyDefinition } from "@shirase/contract/journeys";
import { expect, test } from "vitest";
import { play } from "./machine.ts";
import { toVersion } from "./versions.ts";

const send = (title: string) => ({ send: { title, body: "b" } });
const CART = [{ wait: 10 }, send("cart")];
const OPENED = [{ waitFor: "opened", timeout: 10, then: [send("then")], else: [send("else")] }, send("after")];
const VIP = [
  { if: { tag: "vip" }, then: [send("then")], else: [{ if: { tag: "no" }, then: [send("never")] }] },
  send("after"),
];

/** Events are "second name key". Gives "second title key" for each send, with a page played at each of `pages`. */
function sends(journey: object, events: string[], pages: number[], tags: string[] = []) {
  const definition = JourneyDefinition.parse({ trigger: { event: "go" }, ...journey });
  const program = toVersion({ definition, messages: {} });
  let signals = events.map((event) => {
    const [second, name, id] = event.split(" ");
    const person = "user:ana";
    return {
      person,
      owner: person,
      version: name === "go" ? 1 : null,
      epoch: 0,
      createdAt: +second * 1000,
      event: { name, data: { id } },
    };
  });
  const runs = new Map();
  return pages.flatMap((second) => {
    const now = second * 1000;
    const played = play({
      ...{ programs: new Map([[1, program]]), epoch: 0, lastRun: runs.size, room: 100, now, horizon: now },
      runs: [...runs.values()],
      signals: signals.filter(({ createdAt }) => createdAt <= now),
      matches: (_, filter) => tags.includes(filter.tag),
    });
    signals = signals.filter(({ createdAt }) => createdAt > now);
    for (const run of played.runs) runs.set(run.number, run);
    return played.visits.flatMap(({ run, step }) => {
      const title = program.steps.get(step).step.send?.title;
      return title && !run.withdrawn ? [second, title, run.key ?? []].flat().join(" ") : [];
    });
  });
}

const EACH_SECOND = Array.from({ length: 60 }, (_, second) => second);

test.for([
  ["a wait, then a send", { steps: CART }, ["0 go"], ["10 cart"]],
  ["the trigger twice makes one run", { steps: CART }, ["0 go", "5 go"], ["10 cart"]],
  ["the trigger after the end makes another", { steps: CART }, ["0 go", "11 go"], ["10 cart", "21 cart"]],
  ["never enters once", { steps: CART, reentry: "never" }, ["0 go", "11 go"], ["10 cart"]],
  [
    "never enters once for each key",
    { steps: CART, reentry: "never", key: "id" },
    ["0 go A", "11 go A", "12 go B"],
    ["10 cart A", "22 cart B"],
  ],
  ["restart puts the wait off", { steps: CART, reentry: "restart" }, ["0 go", "5 go"], ["15 cart"]],
  ["an exit ends the run", { steps: CART, exitOn: ["buy"] }, ["0 go", "5 buy"], []],
  ["an exit before the trigger does not", { steps: CART, exitOn: ["buy"] }, ["0 buy", "0 go"], ["10 cart"]],
  [
    "of two carts, the one that is not bought goes on",
    { steps: CART, key: "id", exitOn: ["buy"] },
    ["0 go A", "1 go B", "5 buy A"],
    ["11 cart B"],
  ],
  [
    "an exit without the key leaves a keyed run alone",
    { steps: CART, key: "id", exitOn: ["buy"] },
    ["0 go A", "5 buy"],
    ["10 cart A"],
  ],
  ["an event in time takes then", { steps: OPENED }, ["0 go", "4 opened", "5 opened"], ["4 then", "4 after"]],
  ["a timeout takes else", { steps: OPENED }, ["0 go", "11 opened"], ["10 else", "10 after"]],
  [
    "the event at the instant of the timeout takes then alone",
    { steps: OPENED },
    ["0 go", "10 opened"],
    ["10 then", "10 after"],
  ],
  ["a wait matches on the key", { steps: OPENED, key: "id" }, ["0 go A", "4 opened B"], ["10 else A", "10 after A"]],
  [
    "an event before its wait begins is not kept",
    { steps: [{ wait: 5 }, ...OPENED] },
    ["0 go", "4 opened"],
    ["15 else", "15 after"],
  ],
  [
    "a trigger that ends a wait starts nothing",
    { steps: [{ waitFor: "go", timeout: 10, then: [send("again")], else: [send("else")] }] },
    ["0 go", "3 go"],
    ["3 again"],
  ],
  ["an empty branch goes on after its step", { steps: VIP }, ["0 go"], ["0 after"]],
  ["where keeps others out", { steps: CART, where: { tag: "vip" } }, ["0 go"], []],
])("%s", ([, journey, events, expected]) => {
  expect(sends(journey, events, EACH_SECOND)).toEqual(expected);
});

test("a filter that holds takes then", () => {
  expect(sends({ steps: VIP, where: { tag: "vip" } }, ["0 go"], [0], ["vip"])).toEqual(["0 then", "0 after"]);
});

test("after an outage, a branch goes by when the event came, and a wait still parts two pushes", () => {
  expect(sends({ steps: OPENED }, ["0 go", "9 opened"], [50])).toEqual(["50 then", "50 after"]);
  expect(sends({ steps: OPENED }, ["0 go", "11 opened"], [50])).toEqual(["50 else", "50 after"]);
  expect(sends({ steps: [...CART, ...CART] }, ["0 go"], [50, 59, 60])).toEqual(["50 cart", "60 cart"]);
});
