import type { PayloadFormat } from "@shirase/contract/subscriptions";
import type { ImportOptions, Progress } from "@shirase/migrate/import";
import { describePosition, type ImportReport } from "@shirase/migrate/report";
import { type ReactNode, useState } from "react";
import { fieldFault } from "../../api/client.ts";
import { useGet } from "../../api/queries.ts";
import { Bar } from "../../components/bars.tsx";
import { Button } from "../../components/button.tsx";
import { SelectField, TextField } from "../../components/fields.tsx";
import { Form, type Values } from "../../components/form.tsx";
import { Card } from "../../components/page.tsx";
import { Notice } from "../../components/states.tsx";
import { useApp } from "../../current-app.ts";
import { capitalize, formatNumber, plural } from "../../format.ts";
import { keyOptions } from "./key-options.ts";
import { Report } from "./report.tsx";
import { useTransfer } from "./transfer.ts";

const PAYLOADS = {
  "": "What the file's source uses",
  onesignal: "OneSignal's payload",
  flat: "title, body and url at the top level",
  declarative: "Declarative Web Push, as Shirase's worker does",
};

interface Outcome {
  file: File;
  options: ImportOptions;
  report: ImportReport;
  /** Every rejected row, as a line of text. */
  rejected: string[];
  /** How many rows are through, from the moment that the checked file begins to be stored. */
  rowsDone?: number;
}

export function ImportCard(): ReactNode {
  const { progress, run, stop } = useTransfer<Progress>();
  const [outcome, setOutcome] = useState<Outcome>();
  const keys = useGet(useApp().api, "/vapid-keys").data?.data ?? [];

  async function start(file: File, options: ImportOptions): Promise<void> {
    const { importFile } = await import("@shirase/migrate/import");
    const rejected: string[] = [];
    const noteDone = (rowsDone: number): void => setOutcome((checked) => checked && { ...checked, rowsDone });
    if (!options.dryRun) noteDone(0);
    const report = await run((api, showProgress, signal) =>
      importFile(api, file, {
        ...options,
        signal,
        onProgress(latest) {
          showProgress(latest);
          if (latest.step === "importing") noteDone(latest.rows);
        },
        onRejected: (row) => rejected.push(`${describePosition(row)}: ${row.reason}\n`),
      }),
    );
    if (report) setOutcome({ file, options, report, rejected });
  }

  async function check(values: Values): Promise<void> {
    setOutcome(undefined);
    const file = values.data.get("file") as File;
    if (!file.name) throw fieldFault("file", "choose a file");
    const { parseColumnMap } = await import("@shirase/migrate/columns");
    const format = values.optional("payload") as PayloadFormat | undefined;
    const vapidPublicKey = values.optional("vapidPublicKey");
    await start(file, { map: parseColumnMap([values.text("map")]), format, vapidPublicKey, dryRun: true });
  }

  // A report must not stand beside a file or a choice that it was not made with.
  const forget = (): void => setOutcome(undefined);
  const checked = outcome?.report.dryRun ? outcome : undefined;
  const begun = checked?.rowsDone !== undefined;
  const importLabel = checked?.report.overLimit ? "Import what fits" : "Import the file";
  return (
    <Card
      title="Import"
      description="From OneSignal, Pushpad, django-push-notifications, Laravel, your own server or another Shirase."
    >
      <div className="stack">
        <Form submit="Check the file" variant={checked ? "plain" : "primary"} readOnly={!!progress} onSubmit={check}>
          <TextField
            type="file"
            label="File"
            name="file"
            hint="CSV, JSON or JSON Lines, gzipped or not. Checking it stores nothing."
            onChange={forget}
          />
          {keys.some(({ imported }) => imported) && (
            <SelectField
              label="Its devices subscribed with"
              name="vapidPublicKey"
              options={{ "": "The key imported last, or the one they have here", ...keyOptions(keys) }}
              onChange={forget}
            />
          )}
          <details>
            <summary>Columns and payload</summary>
            <div className="stack">
              <TextField
                label="Columns that are not recognised"
                name="map"
                optional
                hint="Such as: endpoint=Push URL, userId=Customer. To keep a column as an attribute: device.plan=Plan"
                onChange={forget}
              />
              <SelectField label="The old service worker reads" name="payload" options={PAYLOADS} onChange={forget} />
            </div>
          </details>
        </Form>
        {outcome && !begun && <Report report={outcome.report} rejected={outcome.rejected} />}
        {begun && !progress && (
          <Notice tone="warn">
            The import stopped after {formatNumber(checked.rowsDone ?? 0)} of {plural(checked.report.rows, "row")}. What
            was stored stays, and finishing it repeats nothing.
          </Notice>
        )}
        {checked && checked.report.created + checked.report.updated > 0 && (
          <Form
            submit={begun ? "Finish the import" : importLabel}
            readOnly={!!progress}
            onSubmit={() => start(checked.file, { ...checked.options, dryRun: false, upToLimit: true })}
          />
        )}
        {progress && (
          <>
            <Bar label={capitalize(progress.step)} share={progress.done}>
              {plural(progress.rows, "row")}
            </Bar>
            <div className="row">
              <Button onClick={stop}>Stop</Button>
            </div>
          </>
        )}
      </div>
    </Card>
  );
}
