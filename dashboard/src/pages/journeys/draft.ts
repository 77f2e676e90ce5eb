import type { Filter } from "@shirase/contract/filters";
import { BRANCHES, type Branch, branchOf } from "@shirase/contract/journey-steps";
import type { JourneyDefinition, Step, StepPayload } from "@shirase/contract/journeys";
import { readDuration } from "../../components/duration-field.tsx";
import type { Fields } from "../../components/form.tsx";
import { readButtons } from "../compose/button-fields.tsx";
import { readFilter } from "../segments/filter-builder.tsx";

/** The flow's shape is React's state. What a step says is in its fields, which are named by its present path. */
export interface Node extends Record<Branch, Node[]> {
  id: number;
  /** As it was when it came into the editor. What has no field here, such as a translation, is taken from it. */
  step: Step;
  /** Its path in the saved journey, under which its counts are. Undefined for a step that is not saved. */
  savedAt?: string;
  /** Just added, so it opens and takes the focus. */
  fresh?: boolean;
}

export const NEW_STEPS: Record<string, Step> = {
  Send: { send: {} },
  Wait: { wait: 3600 },
  Branch: { if: undefined as unknown as Filter, then: [] },
  "Wait for an event": { waitFor: "", timeout: 86_400 },
};

let lastId = 0;

export function toNodes(steps: Step[], savedIn?: string): Node[] {
  return steps.map((step, index) => {
    const savedAt = savedIn && `${savedIn}.${index}`;
    const inner = (branch: Branch): Node[] => toNodes(branchOf(step, branch), savedAt && `${savedAt}.${branch}`);
    return { id: ++lastId, step, savedAt, then: inner("then"), else: inner("else") };
  });
}

export function countNodes(nodes: Node[]): number {
  return nodes.reduce((sum, node) => sum + 1 + countNodes(BRANCHES.flatMap((branch) => node[branch])), 0);
}

const TYPED = ["title", "body", "url", "icon", "image", "template", "category"];

function readPayload(fields: Fields, at: string, before: StepPayload): StepPayload {
  const typed = TYPED.map((name) => [name, fields.optional(at + name)]);
  const inbox = fields.checked(`${at}inbox`) || (before.inbox === false ? false : undefined);
  // An empty list takes a template's buttons away.
  const actions = readButtons(fields, at) ?? (before.actions?.length === 0 ? [] : undefined);
  return { ...before, ...Object.fromEntries(typed), actions, inbox };
}

export function readStep(fields: Fields, node: Node, path: string): Step {
  const { step } = node;
  if ("wait" in step) return { wait: readDuration(fields, `${path}.wait`) };
  if ("send" in step) return { send: readPayload(fields, `${path}.send.`, step.send) };
  // An empty branch stays as it was given, so that saving an untouched journey makes no new version.
  const [then, otherwise] = BRANCHES.map((branch) =>
    node[branch].length > 0 || step[branch] ? readSteps(fields, node[branch], `${path}.${branch}`) : undefined,
  );
  if ("if" in step) return { if: readFilter(fields, `${path}.if`) as Filter, then: then ?? [], else: otherwise };
  const timeout = readDuration(fields, `${path}.timeout`);
  return { waitFor: fields.text(`${path}.waitFor`), timeout, then, else: otherwise };
}

function readSteps(fields: Fields, nodes: Node[], list: string): Step[] {
  return nodes.map((node, index) => readStep(fields, node, `${list}.${index}`));
}

export function readDefinition(fields: Fields, nodes: Node[], before: JourneyDefinition): JourneyDefinition {
  const byEvent = fields.text("starts") === "event";
  const exitOn = fields.list("exitOn", before.exitOn);
  return {
    trigger: byEvent ? { event: fields.text("trigger.event") } : { subscribed: true },
    key: byEvent ? fields.optional("key") : undefined,
    where: readFilter(fields, "where"),
    exitOn: exitOn.length > 0 || before.exitOn ? exitOn : undefined,
    reentry: fields.text("reentry") as JourneyDefinition["reentry"],
    steps: readSteps(fields, nodes, "steps"),
  };
}
