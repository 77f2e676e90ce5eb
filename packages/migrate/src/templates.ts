import { Name } from "@shirase/contract/fields";
import { parse } from "@shirase/contract/parse";
import { type Template, TemplateInput } from "@shirase/contract/templates";
import { type Api, pagesOf } from "./api.ts";
import type { Row } from "./own-format.ts";

const LabelledTemplate = TemplateInput.extend({ label: Name });

async function readTemplates(api: Api): Promise<Map<string, Template["payload"]>> {
  const templates = new Map<string, Template["payload"]>();
  for await (const page of pagesOf<Template>(api, "/templates"))
    for (const { label, payload } of page) templates.set(label, payload);
  return templates;
}

export async function templateRows(api: Api): Promise<Row[]> {
  return [...(await readTemplates(api))].map(([label, payload]) => ({ template: { label, payload } }));
}

export function templateStore(api: Api, dryRun: boolean): (row: Row) => Promise<"created" | "changed" | "unchanged"> {
  let stored: Map<string, Template["payload"]> | undefined;
  return async ({ template }) => {
    stored ??= await readTemplates(api);
    const { label, payload } = parse(LabelledTemplate, template, "template");
    const before = stored.get(label);
    if (JSON.stringify(before) === JSON.stringify(payload)) return "unchanged";
    // A preview refuses the Liquid that saving would.
    if (dryRun) await api("POST", "/templates/preview", { payload });
    else await api("PUT", `/templates/${encodeURIComponent(label)}`, { payload });
    stored.set(label, payload);
    return before ? "changed" : "created";
  };
}
