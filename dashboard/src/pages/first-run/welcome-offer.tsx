import type { JourneySummary } from "@shirase/contract/journeys";
import { WELCOME } from "@shirase/contract/ready-journeys";
import type { ReactNode } from "react";
import { useGet } from "../../api/queries.ts";
import { DialogButton } from "../../components/dialog.tsx";
import type { Values } from "../../components/form.tsx";
import { Card } from "../../components/page.tsx";
import { Loaded } from "../../components/states.tsx";
import { AppLink, useApp } from "../../current-app.ts";
import { readWording, WordingFields } from "../compose/wording-fields.tsx";

const AT = "steps.0.send.";

const welcomeAmong = (journeys: JourneySummary[]): JourneySummary | undefined =>
  journeys.find(({ trigger }) => trigger.subscribed);

export function WelcomeOffer(): ReactNode {
  const { api, canEdit } = useApp();
  const journeys = useGet(api, "/journeys");

  async function save(values: Values): Promise<string> {
    const { data } = await api.get("/journeys");
    // After a lost response it is there already, and a second one would greet everyone twice.
    if (welcomeAmong(data)) return "This app has a welcome already";
    let label = "welcome";
    for (let number = 2; data.some((other) => other.label === label); number++) label = `welcome-${number}`;
    const body = { trigger: { subscribed: true as const }, steps: [{ send: readWording(values, AT) }] };
    await api.put("/journeys/:label", { params: { label }, body });
    return "Saved. Each new subscriber will be welcomed";
  }

  const offer = canEdit && (
    <DialogButton
      label="Add a welcome"
      title="Welcome new subscribers"
      submit="Save"
      onSubmit={save}
      done={(said) => said}
    >
      <WordingFields at={AT} initial={WELCOME} />
    </DialogButton>
  );
  return (
    <Card
      title="Welcome new subscribers"
      description="One push as soon as someone subscribes, which shows them that it works."
    >
      <Loaded query={journeys}>
        {({ data }) => {
          const welcome = welcomeAmong(data);
          if (!welcome) return <div className="row">{offer}</div>;
          return (
            <p>
              The journey{" "}
              <AppLink to="./journeys/edit" search={{ label: welcome.label }}>
                {welcome.label}
              </AppLink>{" "}
              {welcome.enabled ? "starts with each first subscription." : "would do so, but it is disabled."}
            </p>
          );
        }}
      </Loaded>
    </Card>
  );
}
