import type { LabelsInUse } from "@shirase/contract/labels";
import type { ComponentProps, ReactNode } from "react";
import { useGet } from "../../api/queries.ts";
import { SuggestField } from "../../components/fields.tsx";
import { useApp } from "../../current-app.ts";

type LabelFieldProps = Omit<ComponentProps<typeof SuggestField>, "suggestions"> & { of: keyof LabelsInUse };

/** Offers the labels that are in use, and takes any other. */
export function LabelField({ of, ...field }: LabelFieldProps): ReactNode {
  const labels = useGet(useApp().api, "/labels").data?.[of] ?? [];
  return <SuggestField {...field} suggestions={Object.fromEntries(labels.map((label) => [label, ""]))} />;
}
