import { SECOND } from "../../../../tests/harness/world.ts";
import { type Fate, fateOf } from "./faults.ts";
import type { Run } from "./run.ts";
import { type Device, EXPO, RECEIVER } from "./town.ts";

export type Character = "healthy" | "flaky" | "down" | "gone" | "refusing";
/** After `silent` and `cut off` the device has the push, and the sender cannot know it. */
export type Answer = "accepted" | "gone" | "refused" | "unavailable" | "throttled" | "silent" | "cut off";

/** One push as its service saw it. */
export interface Push {
  device: Device;
  title: string;
  body: string;
  tag: string;
  at: number;
  sender: Fate;
  /** An Expo receipt can take `accepted` back. */
  answer: Answer;
}

export interface Told {
  id: string;
  body: string;
  ok: boolean;
  sender: Fate;
}

export const RETRY_AFTER = 45 * SECOND;
const ANSWERS: Record<Character, Answer[]> = {
  healthy: ["accepted"],
  flaky: ["accepted", "accepted", "accepted", "unavailable", "throttled", "silent", "cut off"],
  down: ["unavailable"],
  gone: ["gone"],
  refusing: ["refused"],
};
const STATUS = { accepted: 201, gone: 410, refused: 400, unavailable: 503, throttled: 429 };
const EXPO_ERROR = {
  gone: "DeviceNotRegistered",
  refused: "DeveloperError",
  unavailable: "ProviderError",
  throttled: "MessageRateExceeded",
};

/** The push services, Expo and the customer's webhook receiver. They note what reaches them, in `run`. */
export function serve(run: Run) {
  const { dice, timeline, world } = run;
  const devices = new Map(run.devices.map((device) => [device.address, device]));
  const receipts = new Map<string, { push: Push; answer: Answer }>();
  const sender = () => fateOf(run, world.limits.current());
  const answerOf = (device: Device) => dice.pick(ANSWERS[run.characters.get(device) ?? "healthy"]);

  function take(device: Device, { title, body, tag }, answer: Answer): Push {
    run.pushes.push({ device, title, body, tag, answer, at: world.now, sender: sender() });
    return run.pushes.at(-1);
  }

  async function respond(answer: Answer, { signal }: RequestInit, response: () => Response) {
    if (answer === "silent")
      await new Promise((_, reject) => signal.addEventListener("abort", () => reject(signal.reason)));
    await timeline.wait(dice.between(20, 200));
    if (answer === "cut off") throw new Error("Connection reset");
    return response();
  }

  /** Twice, as a service worker does that was stopped before it saw the answer. */
  function click(push: Push, receipt: string) {
    run.clicks.push(push);
    for (const delay of [dice.between(0, 2000), dice.between(0, 2000)])
      timeline.start(() => run.ask(run.app, "POST", "/receipts", { receipt, event: "clicked" }), delay);
  }

  function webPush(device: Device, init: RequestInit) {
    const { notification, shirase } = JSON.parse(device.decrypt({ init }));
    const push = take(device, notification, answerOf(device));
    if (push.answer === "accepted" && dice.chance(0.5 / run.devices.length)) click(push, shirase.receipt);
    const headers = push.answer === "throttled" ? { "Retry-After": String(RETRY_AFTER / SECOND) } : {};
    return respond(push.answer, init, () => new Response(null, { status: STATUS[push.answer], headers }));
  }

  const expoResult = (answer: Answer, id?: string) =>
    answer === "accepted" ? { status: "ok", id } : { status: "error", details: { error: EXPO_ERROR[answer] } };

  function expoSend(init: RequestInit) {
    const messages = JSON.parse(init.body as string);
    const answers = messages.map(({ to }) => answerOf(devices.get(to)));
    const whole = answers.find((answer) => answer === "silent" || answer === "cut off");
    const tickets = messages.map((message, index) => {
      // Half of the errors show only in the receipt.
      const atOnce = whole ?? (dice.chance(0.5) ? answers[index] : "accepted");
      const id = `ticket-${receipts.size}`;
      receipts.set(id, { push: take(devices.get(message.to), message, atOnce), answer: answers[index] });
      return expoResult(atOnce, id);
    });
    return respond(whole, init, () => Response.json({ data: tickets }));
  }

  function expoReceipts(init: RequestInit) {
    const ready = JSON.parse(init.body as string).ids.filter(() => dice.chance(0.9));
    const silent = dice.chance(0.1);
    // A response that never comes takes nothing back.
    const results = (silent ? [] : ready).map((id: string) => {
      const { push, answer } = receipts.get(id);
      if (answer !== "accepted") run.note("Expo took a push back");
      push.answer = answer;
      return [id, expoResult(answer)];
    });
    return respond(silent ? "silent" : "accepted", init, () => Response.json({ data: Object.fromEntries(results) }));
  }

  function receiver(init: RequestInit) {
    const id = init.headers["webhook-id"];
    const patient = run.told.filter((told) => told.id === id).length < 2;
    const answer = patient ? dice.pick(ANSWERS.flaky) : "accepted";
    run.told.push({ id, body: init.body as string, ok: answer === "accepted", sender: sender() });
    return respond(answer, init, () => new Response(null, { status: STATUS[answer] }));
  }

  world.fetch = async (url, init) => {
    if (run.sites.has(url)) return new Response(run.sites.get(url));
    if (url === RECEIVER) return receiver(init);
    if (url.startsWith(EXPO)) return url.endsWith("/send") ? expoSend(init) : expoReceipts(init);
    return webPush(devices.get(url), init);
  };
}
