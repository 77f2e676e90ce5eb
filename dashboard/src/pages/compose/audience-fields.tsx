import type { AudienceInput, To } from "@shirase/contract/notify";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { type AppClient, fieldFault } from "../../api/client.ts";
import { Choices, TextArea } from "../../components/fields.tsx";
import type { Fields } from "../../components/form.tsx";
import { useSettled } from "../../components/use-settled.ts";
import { useApp } from "../../current-app.ts";
import { plural } from "../../format.ts";
import { LabelField } from "./label-field.tsx";

const FILTERS = { topics: "Topics", tags: "Tags", userIds: "Users" };
const KINDS = { everyone: "Everyone", ...FILTERS };
const TAG_RULES = { any: "Any of these tags", all: "All of these tags", none: "None of these tags" } as const;
const RULES = Object.keys(TAG_RULES) as (keyof typeof TAG_RULES)[];

interface AudienceFieldsProps {
  initial?: To;
  label?: string;
  /** Whether "Everyone" is among the choices. */
  everyone?: boolean;
}

export function AudienceFields({ initial, label = "Send to", everyone = true }: AudienceFieldsProps): ReactNode {
  const initialKind = Object.keys(initial ?? {})[0] ?? "everyone";
  const [kind, setKind] = useState(initialKind);
  const commas = "Separated by commas.";
  return (
    <>
      <Choices
        label={label}
        name="audience"
        options={everyone ? KINDS : FILTERS}
        chosen={[initialKind]}
        onChoose={setKind}
      />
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
  if (to.userIds?.length === 0) return "Nobody";
  if (to.userIds) return to.userIds.length === 1 ? `User ${to.userIds[0]}` : plural(to.userIds.length, "user");
  if (to.topics) return `Topics: ${to.topics.join(", ")}`;
  const rules = RULES.flatMap((rule) => (to.tags?.[rule] ? `${rule} of ${to.tags[rule].join(", ")}` : []));
  return `Tags: ${rules.join("; ")}`;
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

export function DeviceCount({ audience }: { audience: AudienceInput }): ReactNode {
  const { api } = useApp();
  const asked = useSettled(JSON.stringify(audience));
  const { to, onlyLocales }: AudienceInput = JSON.parse(asked);
  const blank = (to?.userIds ?? to?.topics ?? to?.tags?.any)?.length === 0;
  const count = useQuery({
    queryKey: [api.prefix, "count", asked],
    queryFn: () => api.post("/audience/count", { body: { to, onlyLocales } }),
    enabled: !blank,
    placeholderData: keepPreviousData,
  });
  const counted = count.data ? plural(count.data.devices, "device") : "Counting…";
  return <output className="muted">{blank ? "Nobody yet" : (count.error?.message ?? counted)}</output>;
}
