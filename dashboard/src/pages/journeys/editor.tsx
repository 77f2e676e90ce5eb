import type { Journey, JourneyDefinition } from "@shirase/contract/journeys";
import { LIMITS } from "@shirase/contract/limits";
import { useBlocker } from "@tanstack/react-router";
import { type ReactNode, useRef, useState } from "react";
import { ApiError, fieldFault } from "../../api/client.ts";
import { useUnanswered } from "../../api/use-unanswered.ts";
import { Checkbox, Choices, SelectField, TextField } from "../../components/fields.tsx";
import { type Fields, Form, type Values } from "../../components/form.tsx";
import { useApp } from "../../current-app.ts";
import { FilterBuilder } from "../segments/filter-builder.tsx";
import { RunningField, readRunning } from "./actions.tsx";
import { countNodes, readDefinition, toNodes } from "./draft.ts";
import { Flow, FlowContext } from "./flow.tsx";
import { EventField } from "./step-fields.tsx";

const REENTRIES: Record<JourneyDefinition["reentry"], string> = {
  afterExit: "Enter again once their run is over",
  restart: "Start over",
  never: "Never enter again",
};

function StartFields({ initial }: { initial: JourneyDefinition }): ReactNode {
  const [starts, setStarts] = useState(initial.trigger.subscribed ? "subscribed" : "event");
  const options = { event: "An event", subscribed: "A first subscription" };
  return (
    <div className="stack flow-start">
      <Choices label="Starts with" name="starts" options={options} chosen={[starts]} onChoose={setStarts} />
      <div className="pair">
        {starts === "event" && <EventField label="Event" name="trigger.event" defaultValue={initial.trigger.event} />}
        <EventField
          label="Exit on these events"
          name="exitOn"
          commas
          optional
          defaultValue={initial.exitOn?.join(", ")}
        />
      </div>
      <div className="pair">
        <SelectField label="When it comes again" name="reentry" options={REENTRIES} defaultValue={initial.reentry} />
        {starts === "event" && (
          <TextField
            label="One run for each"
            name="key"
            optional
            defaultValue={initial.key}
            hint="A field of the event's data, such as cartId. Exits and waits need it too."
          />
        )}
      </div>
      <FilterBuilder label="Only for those who match" name="where" optional initial={initial.where} />
    </div>
  );
}

interface EditorProps {
  /** What the fields start from. */
  initial: JourneyDefinition;
  suggestedLabel?: string;
  /** The journey that `initial` is, and how it stands now. */
  stored?: { opened: Journey; now: Journey };
  onSaved(journey: Journey): unknown;
}

export function Editor({ initial, suggestedLabel, stored, onSaved }: EditorProps): ReactNode {
  const { api, canEdit } = useApp();
  const [nodes, setNodes] = useState(() => toNodes(initial.steps, stored && "steps"));
  const [fields, setFields] = useState<Fields>();
  const edited = fields && JSON.stringify(readDefinition(fields, nodes, initial));
  const untouched = useRef<string>(undefined);
  untouched.current ??= edited;
  useBlocker({
    disabled: edited === untouched.current,
    shouldBlockFn: () => !confirm("Leave this page? The changes are not saved."),
  });
  const unanswered = useUnanswered();

  /** A save replaces the whole journey, so it must not land on one that the person has not seen. */
  async function checkFree(label: string): Promise<void> {
    // A browser takes "." and ".." in a URL for steps, and would ask another route.
    if (/^\.{0,2}$/.test(label)) throw fieldFault("label", "must be a name such as abandoned-cart");
    const other = (await api.get("/journeys")).data.find((journey) => journey.label === label);
    if (unanswered.has(label)) return;
    if (!stored && other) throw fieldFault("label", "there is a journey with this name already");
    if (stored && (other?.version !== stored.opened.version || other.createdAt !== stored.opened.createdAt))
      throw new ApiError(409, "Someone has changed or deleted this journey since you opened it. Reload to see it.");
  }

  async function save(values: Values): Promise<string> {
    const label = stored?.opened.label ?? values.text("label");
    await checkFree(label);
    const enabled = stored ? undefined : values.checked("enabled");
    const body = { ...readDefinition(values, nodes, initial), enabled, running: readRunning(values) };
    const saved = await unanswered.watch(label, api.put("/journeys/:label", { params: { label }, body }));
    await onSaved(saved);
    if (saved.version === stored?.opened.version)
      return body.running === "stop" ? "Stopped those who were in it" : "Nothing was changed";
    return saved.enabled ? "Saved the journey" : "Saved the journey. It is disabled";
  }

  const counts = stored && stored.now.version === stored.opened.version ? stored.now.counts : [];
  return (
    <section className="card">
      <Form submit="Save the journey" readOnly={!canEdit} onSubmit={save} onValues={setFields} done={(said) => said}>
        {!stored && (
          <TextField
            label="Name"
            name="label"
            defaultValue={suggestedLabel}
            hint="Its label in the API too. Recipients do not see it."
          />
        )}
        <div>
          <StartFields initial={initial} />
          <FlowContext value={{ fields, counts, canAdd: canEdit && countNodes(nodes) < LIMITS.journeySteps }}>
            <Flow nodes={nodes} list="steps" onChange={setNodes} />
          </FlowContext>
          <p className="flow-end">End</p>
        </div>
        {!stored && <Checkbox label="Let people enter as soon as it is saved" name="enabled" defaultChecked />}
        {stored && canEdit && <RunningField runs={stored.now.runs} />}
      </Form>
    </section>
  );
}
