import type { Restraint } from "@shirase/contract/restraint";
import { type ReactNode, useState } from "react";
import { fieldFault } from "../../api/client.ts";
import { DurationField, readDuration } from "../../components/duration-field.tsx";
import { Checkbox, Choices, TextField } from "../../components/fields.tsx";
import type { Fields } from "../../components/form.tsx";

const MERGES = { none: "Send it by itself", replace: "Replace earlier ones", digest: "Collect into a digest" };

function DigestFields({ digest }: Pick<Restraint, "digest">): ReactNode {
  return (
    <>
      <div className="pair">
        <TextField
          label="Digest key"
          name="digest.key"
          defaultValue={digest?.key}
          hint="A user's sends under one key become one push, worded by the last."
        />
        <TextField label="Who did it" name="digest.actor" optional defaultValue={digest?.actor} />
      </div>
      <DurationField label="Collect for" name="digest.window" initial={digest?.window ?? 600} />
      <Checkbox label="Send the first one at once" name="digest.leading" defaultChecked={digest?.leading} />
      <small>
        The text can use <code>{"{{ digest.count }}"}</code>, <code>{"{{ digest.actorCount }}"}</code> and{" "}
        <code>{'{{ digest.actors | join: ", " }}'}</code>.
      </small>
    </>
  );
}

export function RestraintFields({ initial = {} }: { initial?: Restraint }): ReactNode {
  const { replaceKey, digest, bypassCaps } = initial;
  const first = digest ? "digest" : replaceKey === undefined ? "none" : "replace";
  const [merge, setMerge] = useState(first);
  return (
    <details open={first !== "none" || bypassCaps}>
      <summary>Fewer pushes</summary>
      <div className="stack">
        <Choices
          label="Similar sends"
          name="merge"
          options={MERGES}
          chosen={[first]}
          onChoose={setMerge}
          hint="Replacing and collecting need an audience of named users."
        />
        {merge === "replace" && (
          <TextField
            label="Replace key"
            name="replaceKey"
            defaultValue={replaceKey}
            hint="A user's earlier sends with this key are stopped if they still wait, and leave the inbox."
          />
        )}
        {merge === "digest" && <DigestFields digest={digest} />}
        <Checkbox
          label="Ignore frequency caps"
          name="bypassCaps"
          defaultChecked={bypassCaps}
          hint="It is neither stopped by the caps in Settings nor counted toward them."
        />
      </div>
    </details>
  );
}

export function readRestraint(values: Fields): Restraint {
  const { text, optional, checked } = values;
  const digest = {
    key: text("digest.key"),
    window: readDuration(values, "digest.window"),
    actor: optional("digest.actor"),
    leading: checked("digest.leading") || undefined,
  };
  return {
    bypassCaps: checked("bypassCaps") || undefined,
    replaceKey: text("merge") === "replace" ? text("replaceKey") : undefined,
    digest: text("merge") === "digest" ? digest : undefined,
  };
}

/** Caught before anyone is asked to confirm. */
export function checkRestraint({ replaceKey, digest, to }: Restraint & { to?: { userIds?: unknown[] } }): void {
  const [field, key] = digest ? ["digest.key", digest.key] : ["replaceKey", replaceKey];
  if (key === "") throw fieldFault(field, "is required");
  if (key !== undefined && !to?.userIds)
    throw fieldFault(field, "works only for named users. Name them under Audience");
}
