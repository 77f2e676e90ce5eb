import type { Content } from "@shirase/contract/content";
import type { ReactNode } from "react";
import { Checkbox, SelectField, TextField } from "../../components/fields.tsx";
import type { Fields } from "../../components/form.tsx";

const DIRECTIONS = { "": "Automatic", ltr: "Left to right", rtl: "Right to left" };

export function DisplayFields({ initial }: { initial: Partial<Content> }): ReactNode {
  return (
    <details
      open={Boolean(initial.tag || initial.dir || initial.renotify || initial.requireInteraction || initial.silent)}
    >
      <summary>How it is shown</summary>
      <div className="stack">
        <div className="pair">
          <TextField
            label="Replacement tag"
            name="tag"
            defaultValue={initial.tag}
            optional
            hint="Replaces a shown notification with the same tag."
          />
          <SelectField label="Text direction" name="dir" defaultValue={initial.dir} options={DIRECTIONS} />
        </div>
        <Checkbox label="Alert again when it replaces one" name="renotify" defaultChecked={initial.renotify} />
        <Checkbox
          label="Keep it on screen until it is closed"
          name="requireInteraction"
          defaultChecked={initial.requireInteraction}
        />
        <Checkbox label="No sound or vibration" name="silent" defaultChecked={initial.silent} />
        <small>A browser that lacks an option ignores it.</small>
      </div>
    </details>
  );
}

export function readDisplay({ optional, checked }: Fields): Partial<Content> {
  return {
    tag: optional("tag"),
    dir: optional("dir") as Content["dir"],
    renotify: checked("renotify") || undefined,
    requireInteraction: checked("requireInteraction") || undefined,
    silent: checked("silent") || undefined,
  };
}
