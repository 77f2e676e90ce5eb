import type { AppChange } from "@shirase/contract/apps";
import { type ReactNode, useState } from "react";
import { DurationField, readDuration } from "../../components/duration-field.tsx";
import { Checkbox, TextField } from "../../components/fields.tsx";
import type { Fields } from "../../components/form.tsx";
import { useApp } from "../../current-app.ts";

export function MeasuringFields(): ReactNode {
  const { utm, attributionWindow } = useApp().app;
  const [tagged, setTagged] = useState(utm !== null);
  return (
    <>
      <DurationField
        label="Count conversions for"
        name="attributionWindow"
        initial={attributionWindow}
        hint="After a click. For a holdout's lift, after the push."
      />
      <Checkbox
        label="Add UTM tags to links"
        name="tagged"
        defaultChecked={utm !== null}
        onChange={(event) => setTagged(event.target.checked)}
        hint="With the send's campaign and variant. A link keeps the tags that it has."
      />
      {tagged && (
        <div className="pair">
          <TextField label="UTM source" name="utm.source" defaultValue={utm?.source ?? "shirase"} />
          <TextField label="UTM medium" name="utm.medium" defaultValue={utm?.medium ?? "push"} />
        </div>
      )}
    </>
  );
}

export function readMeasuring(values: Fields): AppChange {
  return {
    attributionWindow: readDuration(values, "attributionWindow"),
    utm: values.checked("tagged") ? { source: values.text("utm.source"), medium: values.text("utm.medium") } : null,
  };
}
