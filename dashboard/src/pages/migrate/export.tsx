import type { ExportFormat } from "@shirase/migrate/own-format";
import { type ReactNode, useState } from "react";
import { Button } from "../../components/button.tsx";
import { Checkbox, Choices } from "../../components/fields.tsx";
import { Form, type Values } from "../../components/form.tsx";
import { Card } from "../../components/page.tsx";
import { Notice } from "../../components/states.tsx";
import { useApp } from "../../current-app.ts";
import { download } from "./download.ts";
import { useTransfer } from "./transfer.ts";

export function ExportCard(): ReactNode {
  const { isOwner } = useApp();
  const { progress, run, stop } = useTransfer<string>();
  const [exported, setExported] = useState<string>();

  async function start(values: Values): Promise<void> {
    setExported(undefined);
    const { exportApp, describeCounts, NOTHING_EXPORTED } = await import("@shirase/migrate/export");
    const format = values.text("format") as ExportFormat;
    await run(async (api, report) => {
      let counts = NOTHING_EXPORTED;
      const text = exportApp(api, { format, keys: values.checked("keys"), onProgress: (latest) => (counts = latest) });
      // A browser can keep blobs on disk, which it cannot do with strings.
      const pages: Blob[] = [];
      for await (const page of text) {
        pages.push(new Blob([page]));
        report(describeCounts(counts));
      }
      download(`shirase-${new Date().toISOString().slice(0, 10)}.${format}`, pages);
      setExported(describeCounts(counts));
    });
  }

  return (
    <Card
      title="Export"
      description="Subscribers, users, reminders, templates, segments, journeys and schedules, in one file that Shirase imports."
    >
      <div className="stack">
        <Form
          submit="Export"
          variant="plain"
          onSubmit={start}
          secondary={progress && <Button onClick={stop}>Stop</Button>}
        >
          <Choices label="Format" name="format" options={{ jsonl: "JSON Lines", csv: "CSV" }} chosen={["jsonl"]} />
          <Checkbox
            label="Include the private VAPID keys"
            name="keys"
            defaultChecked={isOwner}
            disabled={!isOwner}
            hint={
              isOwner
                ? "A move needs them. Whoever has such a file can push to every subscriber."
                : "A move needs them. An owner can export them here, and any full API key can."
            }
          />
        </Form>
        {progress && <p className="muted">So far: {progress}.</p>}
        {exported && <Notice tone="good">Exported {exported}.</Notice>}
      </div>
    </Card>
  );
}
