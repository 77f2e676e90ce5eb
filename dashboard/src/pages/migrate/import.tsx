import type { PayloadFormat } from "@shirase/contract/subscriptions";
import type { ImportOptions, Progress } from "@shirase/migrate/import";
import { describePosition, type ImportReport } from "@shirase/migrate/report";
import { type ReactNode, useState } from "react";
import { fieldFault } from "../../api/client.ts";
import { Bar } from "../../components/bars.tsx";
import { Button } from "../../components/button.tsx";
import { SelectField, TextField } from "../../components/fields.tsx";
import { Form, type Values } from "../../components/form.tsx";
import { Card } from "../../components/page.tsx";
import { Notice } from "../../components/states.tsx";
import { capitalize, plural } from "../../format.ts";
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
}

export function ImportCard(): ReactNode {
  const { progress, run, stop } = useTransfer<Progress>();
  const [outcome, setOutcome] = useState<Outcome | "stopped">();

  async function start(file: File, options: ImportOptions): Promise<void> {
    const { importFile } = await import("@shirase/migrate/import");
    const rejected: string[] = [];
    const report = await run((api, onProgress, signal) =>
      importFile(api, file, {
        ...options,
        signal,
        onProgress,
        onRejected: (row) => rejected.push(`${describePosition(row)}: ${row.reason}\n`),
      }),
    );
    setOutcome(report ? { file, options, report, rejected } : options.dryRun ? undefined : "stopped");
  }

  async function check(values: Values): Promise<void> {
    setOutcome(undefined);
    const file = values.data.get("file") as File;
    if (!file.name) throw fieldFault("file", "choose a file");
    const { parseColumnMap } = await import("@shirase/migrate/columns");
    const format = values.optional("payload") as PayloadFormat | undefined;
    await start(file, { map: parseColumnMap([values.text("map")]), format, dryRun: true });
  }

  // A report must not stand beside a file or a choice that it was not made with.
  const forget = (): void => setOutcome(undefined);
  const checked = typeof outcome === "object" && outcome.report.dryRun ? outcome : undefined;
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
          <details>
            <summary>Columns and payload</summary>
            <div className="stack">
              <TextField
                label="Columns that are not recognised"
                name="map"
                optional
                hint="Such as: endpoint=Push URL, userId=Customer"
                onChange={forget}
              />
              <SelectField label="The old service worker reads" name="payload" options={PAYLOADS} onChange={forget} />
            </div>
          </details>
        </Form>
        {typeof outcome === "object" && <Report report={outcome.report} rejected={outcome.rejected} />}
        {checked && checked.report.created + checked.report.updated > 0 && (
          <Form
            submit={checked.report.overLimit ? "Import what fits" : "Import the file"}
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
        {outcome === "stopped" && (
          <Notice>Stopped. What was stored stays, and importing the file again finishes it.</Notice>
        )}
      </div>
    </Card>
  );
}
