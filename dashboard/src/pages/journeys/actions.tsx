import { placeSteps } from "@shirase/contract/journey-steps";
import type { Journey, JourneySummary, JourneyTested, Running } from "@shirase/contract/journeys";
import type { ReactNode } from "react";
import { fieldFault } from "../../api/client.ts";
import { DialogButton } from "../../components/dialog.tsx";
import { Choices, TextArea, TextField } from "../../components/fields.tsx";
import type { Fields, Values } from "../../components/form.tsx";
import { useApp, useAppNavigate } from "../../current-app.ts";
import { plural } from "../../format.ts";

/** A push can still wait, as for quiet hours, when its run is over. So this is asked even with none under way. */
export function RunningField({
  runs,
  initial = "finish",
}: Pick<JourneySummary, "runs"> & { initial?: Running }): ReactNode {
  return (
    <Choices
      label={`Those who are in it now (${plural(runs.active, "run")})`}
      name="running"
      options={{ finish: "Finish as they began", stop: "Are stopped" }}
      chosen={[initial]}
      hint="Stopping also drops its pushes that still wait, as for quiet hours."
    />
  );
}

export const readRunning = (fields: Fields): Running | undefined => fields.optional("running") as Running | undefined;

function readData(values: Values): Record<string, unknown> | undefined {
  try {
    return JSON.parse(values.text("data") || "{}");
  } catch {
    throw fieldFault("data", 'must be JSON, such as {"name": "Teapot"}');
  }
}

function describeTested({ steps, notificationIds: { length } }: JourneyTested): string {
  return `Went through ${plural(steps.length, "step")}, of which ${length} ${length === 1 ? "sends" : "send"}`;
}

function TestRun({ label, steps, trigger }: Journey): ReactNode {
  const { api } = useApp();
  const awaited = placeSteps(steps).flatMap(({ step }) => ("waitFor" in step ? step.waitFor : []));
  function test(values: Values): Promise<JourneyTested> {
    const id = values.text("userId");
    const who = /^sub_\d+$/.test(id) ? { subscriptionId: id } : { userId: id };
    const body = { ...who, data: readData(values), events: values.all("events") };
    return api.post("/journeys/:label/test", { params: { label }, body });
  }
  return (
    <DialogButton label="Test" title={`Test ${label}`} submit="Run it now" onSubmit={test} done={describeTested}>
      <p>
        One person goes through the saved journey at once, with no waits. They get real pushes, which are not counted.
      </p>
      <TextField
        label="User or device"
        name="userId"
        hint="Your id for the user, or a subscription's, such as sub_7."
      />
      {trigger.event && <TextArea label="The event's data" name="data" optional placeholder='{"name": "Teapot"}' />}
      {awaited.length > 0 && (
        <Choices
          type="checkbox"
          label="Events that come in time"
          name="events"
          options={Object.fromEntries(awaited.map((name) => [name, name]))}
          chosen={[]}
        />
      )}
    </DialogButton>
  );
}

export function JourneyActions({ journey }: { journey: Journey }): ReactNode {
  const { api } = useApp();
  const navigate = useAppNavigate();
  const { label, enabled, runs } = journey;
  const params = { label };
  const verb = enabled ? "Disable" : "Enable";
  async function remove(values: Values): Promise<void> {
    await api.delete("/journeys/:label", { params, query: { running: readRunning(values) } });
    await navigate({ to: "./journeys", ignoreBlocker: true });
  }
  return (
    <>
      <TestRun {...journey} />
      <DialogButton
        label={verb}
        title={`${verb} ${label}?`}
        submit={`${verb} it`}
        onSubmit={(values) =>
          api.patch("/journeys/:label", { params, body: { enabled: !enabled, running: readRunning(values) } })
        }
        done={enabled ? "Disabled" : "Enabled"}
      >
        <p>{enabled ? "Nobody enters it from now on." : "People enter it from now on."}</p>
        {enabled && <RunningField runs={runs} />}
      </DialogButton>
      <DialogButton
        label="Delete"
        title={`Delete ${label}?`}
        submit="Delete the journey"
        variant="danger"
        onSubmit={remove}
        done="Deleted the journey"
      >
        <RunningField runs={runs} initial="stop" />
      </DialogButton>
    </>
  );
}
