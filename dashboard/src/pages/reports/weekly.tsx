import type { ReactNode } from "react";
import { useGet } from "../../api/queries.ts";
import { Checkbox } from "../../components/fields.tsx";
import { Form } from "../../components/form.tsx";
import { Card } from "../../components/page.tsx";
import { Loaded } from "../../components/states.tsx";
import { useApp } from "../../current-app.ts";
import { formatInstant } from "../../format.ts";

export function WeeklyReportCard(): ReactNode {
  const { api } = useApp();
  return (
    <Card title="Weekly report">
      <Loaded query={useGet(api, "/weekly-report")}>
        {({ enabled, nextAt, canSend }) =>
          canSend ? (
            <Form
              submit="Save"
              variant="plain"
              editing
              onSubmit={({ checked }) => api.put("/weekly-report", { body: { enabled: checked("enabled") } })}
              done={(now) => (now.enabled ? "You will get the weekly report" : "You will not get the weekly report")}
            >
              <Checkbox
                label="E-mail me last week's results each Monday"
                name="enabled"
                defaultChecked={enabled}
                hint={
                  nextAt ? `The next one goes out on ${formatInstant(nextAt)}.` : "Each owner chooses for themselves."
                }
              />
            </Form>
          ) : (
            <p className="muted">This service has no e-mail set up, so it cannot send one.</p>
          )
        }
      </Loaded>
    </Card>
  );
}
