import { BRANCHES, type Branch } from "@shirase/contract/journey-steps";
import { describePlace, describeStep, describeStepCounts } from "@shirase/contract/journey-words";
import type { Step, StepCounts } from "@shirase/contract/journeys";
import { LIMITS } from "@shirase/contract/limits";
import { ArrowDown, ArrowUp, Clock, Hourglass, Plus, Send, Split } from "lucide-react";
import { createContext, Fragment, type ReactNode, use, useEffect, useRef, useState } from "react";
import { flushSync } from "react-dom";
import { Button } from "../../components/button.tsx";
import { type Fields, useIssue } from "../../components/form.tsx";
import { Badge } from "../../components/page.tsx";
import { capitalize } from "../../format.ts";
import { hasGaps } from "../segments/filter-draft.ts";
import { NEW_STEPS, type Node, readStep, toNodes } from "./draft.ts";
import { StepFields } from "./step-fields.tsx";

interface FlowState {
  /** The form as it now stands, for the steps' headings. */
  fields?: Fields;
  counts: StepCounts[];
  canAdd: boolean;
}

export const FlowContext = createContext<FlowState>({ counts: [], canAdd: false });

const CAPTIONS: Record<"if" | "waitFor", Record<Branch, string>> = {
  if: { then: "Then: it holds", else: "Else: it does not" },
  waitFor: { then: "Then: it came", else: "Else: the time ran out" },
};

function iconOf(step: Step): ReactNode {
  return "send" in step ? <Send /> : "wait" in step ? <Clock /> : "if" in step ? <Split /> : <Hourglass />;
}

function headingOf(step: Step): string {
  if ("if" in step && (!step.if || hasGaps(step.if))) return "If…";
  if ("waitFor" in step && !(step.waitFor && step.timeout > 0)) return "Wait for an event";
  return "wait" in step && !(step.wait > 0) ? "Wait" : describeStep(step);
}

/** `path` is the one that the new step will have. */
function AddStep({ path, onAdd }: { path: string; onAdd: (node: Node) => void }): ReactNode {
  const [open, setOpen] = useState(false);
  const tooDeep = path.split(".").length / 2 >= LIMITS.journeyLevels;
  const kinds = Object.entries(NEW_STEPS).filter(([, step]) => !tooDeep || "send" in step || "wait" in step);
  if (!use(FlowContext).canAdd) return <div className="flow-link" />;
  const add = (step: Step): void => {
    setOpen(false);
    onAdd({ ...(toNodes([step])[0] as Node), fresh: true });
  };
  return (
    <div className="flow-link">
      <Button
        aria-label={`Add ${describePlace(path)}`}
        title="Add a step"
        aria-expanded={open}
        onClick={() => setOpen(!open)}
      >
        <Plus />
      </Button>
      {open && (
        <div className="row">
          {kinds.map(([name, step]) => (
            <Button key={name} onClick={() => add(step)}>
              {iconOf(step)} {name}
            </Button>
          ))}
        </div>
      )}
    </div>
  );
}

interface StepProps {
  node: Node;
  path: string;
  onChange: (node: Node) => void;
  /** Its buttons. */
  children: ReactNode;
}

function StepCard({ node, path, onChange, children }: StepProps): ReactNode {
  const { fields, counts } = use(FlowContext);
  const { step, savedAt, fresh } = node;
  const details = useRef<HTMLDetailsElement>(null);
  useEffect(() => {
    if (!fresh || !details.current) return;
    details.current.open = true;
    details.current.querySelector<HTMLElement>("input:not([type=hidden]), select")?.focus();
  }, [fresh]);

  const issue = useIssue(path);
  const isOwn = issue && !BRANCHES.some((branch) => issue.path.startsWith(`${path}.${branch}.`));
  // A fault in a filter marks no field, so the form would leave its step closed.
  useEffect(() => void (isOwn && details.current?.setAttribute("open", "")), [isOwn]);
  const own = counts.find((each) => each.step === savedAt);
  const place = capitalize(describePlace(path));
  const kind = "if" in step ? "if" : "waitFor" in step ? "waitFor" : undefined;
  const shown =
    fields?.data.has(`${path}.${kind ?? ("wait" in step ? "wait" : "send.title")}`) && readStep(fields, node, path);
  return (
    <>
      <details ref={details} className="flow-step" aria-label={place}>
        <summary>
          {iconOf(step)}
          <span>
            <small>{place}</small>
            <strong dir="auto">{headingOf(shown || step)}</strong>
          </span>
          <span className="labels">
            {isOwn && <Badge tone="bad">Needs mending</Badge>}
            {own && describeStepCounts(step, own).map((count) => <Badge key={count}>{count}</Badge>)}
          </span>
        </summary>
        <div className="stack">
          <StepFields step={step} path={path} />
          {children}
        </div>
      </details>
      {kind && (
        <div className="flow-branches">
          {BRANCHES.map((branch) => (
            <div key={branch} className="branch">
              <small>{CAPTIONS[kind][branch]}</small>
              <Flow
                nodes={node[branch]}
                list={`${path}.${branch}`}
                onChange={(inner) => onChange({ ...node, [branch]: inner })}
              />
            </div>
          ))}
        </div>
      )}
    </>
  );
}

interface FlowProps {
  nodes: Node[];
  /** Its path in the request, such as `steps` or `steps.2.then`. */
  list: string;
  onChange: (nodes: Node[]) => void;
}

export function Flow({ nodes, list, onChange }: FlowProps): ReactNode {
  const flow = useRef<HTMLDivElement>(null);
  const adder = (index: number): ReactNode => (
    <AddStep path={`${list}.${index}`} onAdd={(node) => onChange(nodes.toSpliced(index, 0, node))} />
  );
  /** The button that was pressed is gone or disabled by then, so the focus goes to what stands at `index`. */
  function change(next: Node[], index: number, focus: string): void {
    flushSync(() => onChange(next));
    flow.current?.querySelectorAll<HTMLElement>(`:scope > ${focus}`)[index]?.focus();
  }
  function move(from: number, to: number): void {
    change(nodes.toSpliced(from, 1).toSpliced(to, 0, nodes[from] as Node), to, ".flow-step > summary");
  }
  return (
    <div ref={flow} className="flow">
      {nodes.map((node, index) => (
        <Fragment key={node.id}>
          {adder(index)}
          <StepCard node={node} path={`${list}.${index}`} onChange={(changed) => onChange(nodes.with(index, changed))}>
            <div className="row">
              <Button variant="quiet" disabled={index === 0} onClick={() => move(index, index - 1)}>
                <ArrowUp /> Move up
              </Button>
              <Button variant="quiet" disabled={index === nodes.length - 1} onClick={() => move(index, index + 1)}>
                <ArrowDown /> Move down
              </Button>
              <Button variant="quiet" onClick={() => change(nodes.toSpliced(index, 1), index, ".flow-link > button")}>
                {node.then.length + node.else.length > 0 ? "Remove, with its branches" : "Remove"}
              </Button>
            </div>
          </StepCard>
        </Fragment>
      ))}
      {adder(nodes.length)}
    </div>
  );
}
