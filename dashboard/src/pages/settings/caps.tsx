import { describeDuration } from "@shirase/contract/durations";
import { LIMITS } from "@shirase/contract/limits";
import type { Cap } from "@shirase/contract/restraint";
import type { ReactNode } from "react";
import { type AppClient, fieldFault } from "../../api/client.ts";
import { DialogButton } from "../../components/dialog.tsx";
import { DurationField, readDuration } from "../../components/duration-field.tsx";
import { TextField } from "../../components/fields.tsx";
import type { Fields } from "../../components/form.tsx";
import { Card } from "../../components/page.tsx";
import { useApp } from "../../current-app.ts";
import { formatNumber, plural } from "../../format.ts";
import { LabelField } from "../compose/label-field.tsx";

const identity = ({ max, per, categories }: Cap): string => JSON.stringify([max, per, categories?.toSorted()]);
const inWords = ({ max, per }: Cap): string => `At most ${plural(max, "push", "pushes")} in ${describeDuration(per)}`;

/** It starts from the stored list, so a stale page undoes nobody's change, and a repeat adds no second cap. */
async function saveCaps(api: AppClient, cap: Cap, wanted: boolean): Promise<void> {
  const others = (await api.get("")).caps.filter((each) => identity(each) !== identity(cap));
  await api.patch("", { body: { caps: wanted ? [...others, cap] : others } });
}

function readCap(values: Fields): Cap {
  const [max, per, categories] = [Number(values.text("max")), readDuration(values, "per"), values.list("categories")];
  if (!Number.isInteger(max) || max < 1 || max > LIMITS.cappedPushes)
    throw fieldFault("max", `must be a whole number from 1 to ${formatNumber(LIMITS.cappedPushes)}`);
  if (per < 1 || per > LIMITS.capWindow) throw fieldFault("per", "must be from a second to a year");
  return { max, per, categories: categories.length > 0 ? categories : undefined };
}

function AddCap(): ReactNode {
  const { api } = useApp();
  return (
    <DialogButton
      label="Add a cap"
      title="New frequency cap"
      submit="Add the cap"
      done="Cap added"
      onSubmit={(values) => saveCaps(api, readCap(values), true)}
    >
      <TextField label="Most pushes" name="max" type="number" min={1} defaultValue={3} hint="To one person." />
      <DurationField label="Within any" name="per" initial={86_400} />
      <LabelField
        of="categories"
        commas
        label="Only these categories"
        name="categories"
        optional
        hint="Left empty, it counts every push, reminders too."
      />
    </DialogButton>
  );
}

export function Caps(): ReactNode {
  const { app, api, canEdit } = useApp();
  return (
    <Card
      title="Frequency caps"
      description="A push that would pass a cap is skipped, and not charged. Its inbox entry is kept."
      actions={canEdit && app.caps.length < LIMITS.caps && <AddCap />}
    >
      {app.caps.length === 0 && <p className="muted">There is no cap, so a person gets every push.</p>}
      {app.caps.map((cap) => (
        <div key={identity(cap)} className="inset">
          <div className="row apart">
            <span>
              <strong>{inWords(cap)}</strong>{" "}
              <span className="muted">{cap.categories ? `of ${cap.categories.join(", ")}` : "of any category"}</span>
            </span>
            {canEdit && (
              <DialogButton
                label="Remove"
                opener="quiet"
                title="Remove this cap?"
                submit="Remove the cap"
                variant="danger"
                done="Cap removed"
                onSubmit={() => saveCaps(api, cap, false)}
              >
                <p>{inWords(cap)}. Pushes that it has stopped are not sent afterwards.</p>
              </DialogButton>
            )}
          </div>
        </div>
      ))}
    </Card>
  );
}
