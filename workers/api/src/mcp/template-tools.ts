import { TemplateInput, TemplatePreviewInput } from "@shirase/contract/templates";
import { z } from "zod";
import { Id, page, READS, type Tool, tool } from "./tool.ts";

export const TEMPLATE_TOOLS: Tool[] = [
  tool(
    {
      name: "list_templates",
      title: "List templates",
      description: "Lists the app's stored payloads. Send one with `template` and `vars` in send_notification.",
      scope: "notify",
      annotations: READS,
      input: z.strictObject(page),
    },
    (api, query) => api("GET", "/templates", { query }),
  ),
  tool(
    {
      name: "preview_template",
      title: "Preview a template",
      description:
        "Renders a payload, or the template that it names, as one person would get it. It sends nothing, and warns of each variable that has no default.",
      scope: "notify",
      annotations: READS,
      input: TemplatePreviewInput,
    },
    (api, body) => api("POST", "/templates/preview", { body }),
  ),
  tool(
    {
      name: "save_template",
      title: "Save a template",
      description:
        'Saves a payload under a label, in place of any that has it. Its titles, bodies, links and buttons are Liquid without loops, and see `vars`, `user` and `device`: {{ user.name | default: "there" }}.',
      scope: "notify",
      annotations: { destructiveHint: true, idempotentHint: true, openWorldHint: false },
      input: TemplateInput.extend({ label: Id }),
    },
    (api, { label, ...body }) => api("PUT", `/templates/${encodeURIComponent(label)}`, { body }),
  ),
  tool(
    {
      name: "delete_template",
      title: "Delete a template",
      description:
        "Deletes a template that no feed uses. Later sends that name it are refused. What is scheduled still goes out.",
      scope: "notify",
      annotations: { destructiveHint: true, idempotentHint: true, openWorldHint: false },
      input: z.strictObject({ label: Id }),
    },
    async (api, { label }) => {
      await api("DELETE", `/templates/${encodeURIComponent(label)}`);
      return { label, deleted: true };
    },
  ),
];
