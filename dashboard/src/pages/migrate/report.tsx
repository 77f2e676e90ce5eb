import { describePosition, type ImportReport, type RowGroup } from "@shirase/migrate/report";
import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { Button } from "../../components/button.tsx";
import { Badge, Facts, type Tone } from "../../components/page.tsx";
import { Notice } from "../../components/states.tsx";
import { type Column, Table } from "../../components/table.tsx";
import { capitalize, formatNumber, plural } from "../../format.ts";
import { download } from "./download.ts";

type Remark = RowGroup & { outcome: keyof typeof TONES };

const REJECTED_SHOWN = 20;
const TONES = { Rejected: "bad", Skipped: "neutral", Imported: "warn" } satisfies Record<string, Tone>;
const COUNTS = ["created", "updated", "unchanged", "skipped", "rejected"] as const;

const COLUMNS: Column<Remark>[] = [
  { header: "Reason", kind: "main", cell: ({ reason }) => reason },
  { header: "Outcome", cell: ({ outcome }) => <Badge tone={TONES[outcome]}>{outcome}</Badge> },
  {
    header: "Where",
    cell: (row) => capitalize(describePosition(row)) + (row.rows > 1 ? ` and ${formatNumber(row.rows - 1)} more` : ""),
  },
];

export function Report({ report, rejected }: { report: ImportReport; rejected: string[] }): ReactNode {
  const remarks: Remark[] = [
    ...report.rejectedRows.slice(0, REJECTED_SHOWN).map((row): Remark => ({ ...row, rows: 1, outcome: "Rejected" })),
    ...report.skippedRows.map((group): Remark => ({ ...group, outcome: "Skipped" })),
    ...report.warnings.map((group): Remark => ({ ...group, outcome: "Imported" })),
  ];
  const file = `${report.source} file with ${plural(report.rows, "row")}`;
  return (
    <>
      <Notice tone={report.dryRun ? "info" : "good"}>
        {report.dryRun ? `${file}. Nothing is stored yet: this is what an import would do.` : `Imported the ${file}.`}
      </Notice>
      {report.overLimit && (
        <Notice tone="bad">
          {report.overLimit} <Link to="/plan">See plans</Link>
        </Notice>
      )}
      {report.needsKey && (
        <Notice tone="warn">
          These devices can be reached only with the VAPID key that they subscribed with. Import it above, before or
          after this file.
        </Notice>
      )}
      <Facts facts={Object.fromEntries(COUNTS.map((name) => [capitalize(name), formatNumber(report[name])]))} />
      {remarks.length > 0 && (
        <Table label="Rows to look at" columns={COLUMNS} rows={remarks} rowKey={(_, index) => String(index)} />
      )}
      {report.rejected > REJECTED_SHOWN && (
        <div className="row">
          <Button onClick={() => download("rejected-rows.txt", rejected)}>
            Download all {plural(report.rejected, "rejected row")}
          </Button>
        </div>
      )}
      {report.unusedColumns.length > 0 && <p className="muted">Columns not read: {report.unusedColumns.join(", ")}</p>}
    </>
  );
}
