import { describeFilter } from "@shirase/contract/filter-words";
import type { AudienceInput, To } from "@shirase/contract/notify";
import { type ReactNode, useState } from "react";
import { type AppClient, fieldFault } from "../../api/client.ts";
import { Choices, SelectField, TextArea } from "../../components/fields.tsx";
import type { Fields } from "../../components/form.tsx";
import { useServerValue } from "../../components/form-values.ts";
import { AppLink } from "../../current-app.ts";
import { plural } from "../../format.ts";
import { FilterBuilder, readFilter } from "../segments/filter-builder.tsx";
import { hasGaps } from "../segments/filter-draft.ts";
import { useSegmentLabels } from "../segments/known-names.ts";
import { LiveCount } from "../segments/live-count.tsx";
import { LabelField } from "./label-field.tsx";

const FILTERS = { segment: "A segment", where: "Conditions", topics: "Topics", tags: "Tags", userIds: "Users" };
const KINDS = { everyone: "Everyone", ...FILTERS };
const TAG_RULES = { any: "Any of these tags", all: "All of these tags", none: "None of these tags" } as const;
const RULES = Object.keys(TAG_RULES) as (keyof typeof TAG_RULES)[];

interface AudienceFieldsProps {
  initial?: To;
  label?: string;
  /** Whether "Everyone" is among the choices. */
  everyone?: boolean;
}

function SegmentField({ initial }: { initial?: string }): ReactNode {
  const labels = [...(initial ? [initial] : []), ...useSegmentLabels()];
  return (
    <SelectField
      label="Segment"
      name="to.segment"
      options={{ "": "Choose one", ...Object.fromEntries(labels.map((label) => [label, label])) }}
      defaultValue={initial ?? ""}
      hint={
        <>
          Who is in it is decided as the send goes out. Make one under{" "}
          <AppLink to="./segments" target="_blank">
            Segments
          </AppLink>
          .
        </>
      }
    />
  );
}

/** The API can join several keys and name devices. The form has no fields for that, and keeps it as it is. */
function KeptAudience({ to }: { to: To | undefined }): ReactNode {
  useServerValue("to.kept", [JSON.stringify(to)]);
  return (
    <p className="muted">
      <input type="hidden" name="to.kept" value={JSON.stringify(to)} />
      {describeTo(to)}
    </p>
  );
}

function givenKeys(to: To): string[] {
  return Object.entries(to).flatMap(([key, value]) => (value === undefined ? [] : key));
}

/** Only a missing `to` is everyone. A draft's can be blank, and must stay one that the API refuses. */
function kindOf(to: To | undefined): string {
  if (!to) return "everyone";
  const [first = "", second] = givenKeys(to);
  return second || !(first in FILTERS) ? "kept" : first;
}

export function AudienceFields({ initial, label = "Send to", everyone = true }: AudienceFieldsProps): ReactNode {
  const initialKind = kindOf(initial);
  const [kind, setKind] = useState(initialKind);
  const commas = "Separated by commas.";
  return (
    <>
      <Choices
        label={label}
        name="audience"
        options={{ ...(initialKind === "kept" && { kept: "As it was set" }), ...(everyone ? KINDS : FILTERS) }}
        chosen={[initialKind]}
        onChoose={setKind}
      />
      {kind === "kept" && <KeptAudience to={initial} />}
      {kind === "segment" && <SegmentField initial={initial?.segment} />}
      {kind === "where" && <FilterBuilder label="Who matches" name="to.where" initial={initial?.where} />}
      {kind === "topics" && (
        <LabelField
          of="topics"
          commas
          label="Any of these topics"
          name="to.topics"
          hint={commas}
          defaultValue={initial?.topics?.join(", ")}
        />
      )}
      {kind === "tags" &&
        RULES.map((rule) => (
          <LabelField
            of="tags"
            commas
            key={rule}
            label={TAG_RULES[rule]}
            name={`to.tags.${rule}`}
            hint={commas}
            defaultValue={initial?.tags?.[rule]?.join(", ")}
          />
        ))}
      {kind === "userIds" && (
        <TextArea
          label="User ids"
          name="to.userIds"
          hint="Separated by commas or lines."
          defaultValue={initial?.userIds?.join(", ")}
        />
      )}
    </>
  );
}

/** A filter left blank is read as an empty list, which the API refuses. It must never widen to everyone. */
export function readTo(values: Fields, before?: To): To | undefined {
  switch (values.text("audience")) {
    case "everyone":
      return undefined;
    case "kept":
      return JSON.parse(values.text("to.kept") || "{}");
    case "segment":
      return { segment: values.all("to.segment")[0] ?? "" };
    case "where":
      return { where: readFilter(values, "to.where") ?? { all: [] } };
    case "topics":
      return { topics: values.list("to.topics", before?.topics) };
    case "tags": {
      const rules = RULES.map((rule) => [rule, values.list(`to.tags.${rule}`, before?.tags?.[rule])] as const);
      const given = rules.filter(([, tags]) => tags.length > 0);
      return { tags: given.length > 0 ? Object.fromEntries(given) : { any: [] } };
    }
    default:
      return { userIds: values.list("to.userIds", before?.userIds) };
  }
}

export function describeTo(to: To | undefined): string {
  if (!to) return "Everyone";
  const { userIds, subscriptionIds, topics, tags, segment, where } = to;
  if (userIds?.length === 0 || givenKeys(to).length === 0) return "Nobody";
  const rules = RULES.flatMap((rule) => (tags?.[rule] ? `${rule} of ${tags[rule].join(", ")}` : []));
  return [
    userIds && (userIds.length === 1 ? `User ${userIds[0]}` : plural(userIds.length, "user")),
    subscriptionIds && plural(subscriptionIds.length, "named device"),
    topics && `Topics: ${topics.join(", ")}`,
    tags && `Tags: ${rules.join("; ")}`,
    segment && `Segment: ${segment}`,
    where && `Filter: ${describeFilter(where)}`,
  ]
    .filter(Boolean)
    .join(" · ");
}

const IDS_SHOWN = 5;

function describeUnknown(ids: string[]): string {
  const shown = ids.slice(0, IDS_SHOWN).map((id) => `“${id}”`);
  const more = ids.length > IDS_SHOWN ? ` and ${plural(ids.length - IDS_SHOWN, "other")}` : "";
  return `nobody has the ${ids.length === 1 ? "id" : "ids"} ${shown.join(", ")}${more}`;
}

/** Refuses ids that nobody has. The API takes them, since a server may write to someone before their first visit. */
export async function countKnown(api: AppClient, audience: AudienceInput): Promise<number> {
  const { devices, unknownUserIds } = await api.post("/audience/count", { body: audience });
  if (unknownUserIds) throw fieldFault("to.userIds", describeUnknown(unknownUserIds));
  return devices;
}

function isBlank(to: To): boolean {
  const { userIds, topics, tags, segment, where } = to;
  if (givenKeys(to).length === 0) return true;
  return (userIds ?? topics ?? tags?.any ?? segment)?.length === 0 || (where !== undefined && hasGaps(where));
}

export function DeviceCount({ audience }: { audience: AudienceInput }): ReactNode {
  return audience.to && isBlank(audience.to) ? (
    <output className="muted">Nobody yet</output>
  ) : (
    <LiveCount audience={audience} />
  );
}
