import { z } from "zod";
import { Content } from "./content.ts";
import { ShiraseError } from "./errors.ts";
import { EventInput } from "./events.ts";
import { listOf, Name, Timestamp, UserId } from "./fields.ts";
import { Filter } from "./filters.ts";
import { BRANCHES, placeSteps, type StepOf } from "./journey-steps.ts";
import { LIMITS } from "./limits.ts";
import { NEEDS_INBOX, Payload, Policy, Transport } from "./notify.ts";
import { parse } from "./parse.ts";
import { OptionalWording, Templating, wordedOrTemplated } from "./templating.ts";

/** A send without its audience and its time, which the journey decides. */
export const StepPayload = Content.extend({
  ...OptionalWording.shape,
  ...Templating.shape,
  ...Transport.shape,
  ...Policy.shape,
  goal: Payload.shape.goal,
  campaign: Payload.shape.campaign,
})
  .check(wordedOrTemplated)
  .refine((send) => send.push !== false || send.inbox || send.template !== undefined, NEEDS_INBOX)
  .refine((send) => !send.private || send.inbox || send.template !== undefined, {
    path: ["private"],
    message: "needs inbox: true, since only the inbox holds the text",
  });
export type StepPayload = z.output<typeof StepPayload>;

export type Step = StepOf<StepPayload>;
export type Steps = Step[];

const Seconds = z.int().min(1).max(LIMITS.journeyWait);
const Inner = listOf(z.unknown(), LIMITS.journeySteps).meta({ description: "Further steps." });

const FORMS = {
  wait: z.strictObject({ wait: Seconds }),
  send: z.strictObject({ send: StepPayload }),
  if: z.strictObject({ if: Filter, then: Inner, else: Inner.optional() }),
  waitFor: z.strictObject({ waitFor: Name, timeout: Seconds, then: Inner.optional(), else: Inner.optional() }),
};
const FORM_NAMES = Object.keys(FORMS) as (keyof typeof FORMS)[];

type Refuse = (path: string, message: string, code?: string) => void;

function refuser(context: z.core.ParsePayload): Refuse {
  return (path, message, code) => {
    const place = path.split(".").filter(Boolean);
    context.issues.push({ code: "custom", input: context.value, path: place, message, params: { code } });
  };
}

/** Reading stops at the first step that is at fault, so that a huge or deep input costs next to nothing. */
function readSteps(whole: unknown[], refuse: Refuse): Step[] {
  let [count, failed] = [0, false];
  const fail = (...fault: Parameters<Refuse>): [] => {
    failed = true;
    refuse(...fault);
    return [];
  };

  function visit(input: unknown, path: string, level: number): Step[] {
    if (failed) return [];
    if (++count > LIMITS.journeySteps)
      return fail(path, `is one too many: a journey can have ${LIMITS.journeySteps} steps`);
    if (level > LIMITS.journeyLevels) return fail(path, `is more than ${LIMITS.journeyLevels} levels deep`);
    const fields = typeof input === "object" && input !== null ? Object.entries(input) : [];
    const given = fields.filter(([, value]) => value !== null);
    const [form, ...others] = FORM_NAMES.filter((name) => given.some(([field]) => field === name));
    if (!form || others.length > 0) return fail(path, `must have exactly one of ${FORM_NAMES.join(", ")}`);
    let step: Record<string, unknown>;
    try {
      step = parse(FORMS[form], Object.fromEntries(given));
    } catch (error) {
      if (!(error instanceof ShiraseError)) throw error;
      for (const issue of error.details.issues ?? []) fail(`${path}.${issue.path}`, issue.message, error.code);
      return [];
    }
    for (const branch of BRANCHES) {
      const inner = step[branch] as unknown[] | undefined;
      if (inner) step[branch] = inner.flatMap((each, at) => visit(each, `${path}.${branch}.${at}`, level + 1));
    }
    return [step as Step];
  }

  return whole.flatMap((each, at) => visit(each, String(at), 1));
}

/** A recursive union would report every form that a wrong step is not. So it is read by hand, as a filter is. */
export const Steps = z
  .unknown()
  .check((context) => {
    const { value } = context;
    const refuse = refuser(context);
    if (value === undefined) refuse("", "is required", "MISSING_FIELDS");
    else if (!Array.isArray(value) || value.length === 0) refuse("", "must be a list of at least one step");
    else context.value = readSteps(value, refuse);
  })
  .meta({
    description: `Each waits, sends, branches or waits for an event. Up to ${LIMITS.journeySteps}, with those in branches.`,
    type: "array",
    items: { anyOf: z.toJSONSchema(z.union(Object.values(FORMS)), { io: "input" }).anyOf },
  }) as unknown as z.ZodType<Step[], Step[]>;

const Trigger = z
  .strictObject({
    event: Name.optional().meta({ description: "The name of an event." }),
    subscribed: z.literal(true).optional().meta({ description: "A device's first subscription." }),
  })
  .refine((trigger) => Object.keys(trigger).length === 1, "must have exactly one of event and subscribed");

const REENTRIES = ["never", "afterExit", "restart"] as const;

export const JourneyDefinition = z.strictObject({
  trigger: Trigger,
  key: Name.optional().meta({
    description:
      "A field of the event's data. There is one run for each person and value. Exits and waits match on it.",
  }),
  where: Filter.optional(),
  exitOn: listOf(Name, LIMITS.journeyExits).optional().meta({ description: "Events that end a run." }),
  reentry: z
    .enum(REENTRIES)
    .default("afterExit")
    .meta({ description: "What the trigger does for someone who has a run, or has had one." }),
  steps: Steps,
});
export type JourneyDefinition = z.output<typeof JourneyDefinition>;

function checkWorks({ trigger, key, exitOn = [], reentry, steps }: JourneyDefinition, refuse: Refuse): void {
  const placed = placeSteps(steps);
  if (key !== undefined && trigger.subscribed)
    refuse("key", "needs an event as the trigger, since it is read from that");
  const ownExit = exitOn.indexOf(trigger.event ?? "");
  if (ownExit >= 0) refuse(`exitOn.${ownExit}`, 'is the trigger too. To start again on it, use reentry: "restart"');
  for (const { path, step } of placed) {
    if ("if" in step && step.then.length + (step.else?.length ?? 0) === 0)
      refuse(`${path}.then`, "must have a step, unless else has one");
    if (!("waitFor" in step)) continue;
    if (exitOn.includes(step.waitFor))
      refuse(`${path}.waitFor`, "is in exitOn too, so it would end the run instead of this wait");
    if (step.waitFor === trigger.event && reentry === "restart")
      refuse(`${path}.waitFor`, "is the trigger, so it would restart the run instead of ending this wait");
  }
  if (!placed.some(({ step }) => "send" in step)) refuse("steps", "must have a step that sends");
}

export const Running = z.enum(["finish", "stop"]).meta({
  description: "Whether those who are in the journey now finish the version that they began, or are stopped.",
});
export type Running = z.output<typeof Running>;

export const JourneyInput = JourneyDefinition.extend({
  enabled: z.boolean().optional().meta({ description: "Whether people can enter. Left out, it stays as it is." }),
  running: Running.default("finish"),
}).check((context) => {
  if (context.issues.length === 0) checkWorks(context.value, refuser(context));
});
export type JourneyInput = z.output<typeof JourneyInput>;

export const JourneyChange = z
  .strictObject({ enabled: z.boolean().optional(), running: Running.optional() })
  .refine((change) => Object.keys(change).length > 0, "must have enabled or running");
export type JourneyChange = z.output<typeof JourneyChange>;

export const JourneyDeletion = z.object({ running: Running.default("stop") });
export type JourneyDeletion = z.output<typeof JourneyDeletion>;

export const StepCounts = z.object({
  step: z.string().meta({ description: "Its place, such as `steps.2.then.0`." }),
  entered: z.int(),
  waiting: z.int(),
  exited: z.int().meta({ description: "Runs that ended here, before their time." }),
  sent: z.int().meta({ description: "Pushes, of which a person can get several." }),
  clicked: z.int(),
});
export type StepCounts = z.output<typeof StepCounts>;

export const JourneySummary = z.object({
  label: z.string(),
  enabled: z.boolean(),
  trigger: z.object(Trigger.shape),
  version: z.int(),
  runs: z
    .object({
      entered: z.int(),
      active: z.int(),
      completed: z.int(),
      exited: z.int(),
      overLimit: z.int().meta({ description: "Runs that did not start, for want of room." }),
    })
    .meta({ description: "Of all versions." }),
  createdAt: Timestamp,
  updatedAt: Timestamp,
});
export type JourneySummary = z.output<typeof JourneySummary>;

export const Journey = JourneySummary.extend({
  ...JourneyDefinition.omit({ trigger: true }).shape,
  counts: z.array(StepCounts).meta({ description: "For each step of this version, in reading order." }),
});
export type Journey = z.output<typeof Journey>;

const RUN_ENDINGS = ["completed", "exited", "restarted", "stopped"] as const;
export type RunEnding = (typeof RUN_ENDINGS)[number];

/** One person's way through a journey. */
export const JourneyRun = z.object({
  id: z.string(),
  journey: z.string().meta({ description: "Its label." }),
  version: z.int(),
  userId: z.string().nullable(),
  subscriptionId: z.string().nullable().meta({ description: "Set where the run is one device's." }),
  key: z.string().nullable(),
  test: z.boolean(),
  status: z.enum(["waiting", ...RUN_ENDINGS]),
  step: z.string().meta({ description: "Where it waits, or where it ended." }),
  event: z.string().nullable().meta({ description: "The one that it waits for, or that made it exit." }),
  reason: z.string().meta({ description: "Where it stands, or why it ended, in words." }),
  nextAt: Timestamp.nullable().meta({ description: "When the wait ends." }),
  notificationId: z.string().nullable().meta({ description: "Of its latest send." }),
  startedAt: Timestamp,
  endedAt: Timestamp.nullable(),
});
export type JourneyRun = z.output<typeof JourneyRun>;

export const JourneyTest = z
  .strictObject({
    userId: UserId.optional().meta({ description: "Give either this or `subscriptionId`." }),
    subscriptionId: Name.optional(),
    data: EventInput.shape.data.meta({ description: "Stands in for the data of the trigger's event." }),
    events: listOf(Name, LIMITS.journeySteps)
      .optional()
      .meta({ description: "A `waitFor` of one of these takes `then`. Any other times out." }),
  })
  .refine(({ userId, subscriptionId }) => (userId === undefined) !== (subscriptionId === undefined), {
    path: ["userId"],
    message: "or subscriptionId must be given, and not both",
  });
export type JourneyTest = z.output<typeof JourneyTest>;

export const JourneyTested = z.object({
  steps: z.array(z.string()).meta({ description: "Those that the run went through, in order." }),
  notificationIds: z.array(z.string()).meta({ description: "One for each of them that sends." }),
});
export type JourneyTested = z.output<typeof JourneyTested>;
