import type { TemplatePayload } from "@shirase/contract/templates";
import { bodyOf } from "../stack/http.ts";
import type { Stack } from "../stack.ts";

const TEMPLATES: Record<string, TemplatePayload> = {
  "box-shipped": {
    title: "Box {{ vars.box }} is on its way",
    body: 'It arrives {{ vars.day }}, {{ user.name | default: "chef" }}.',
    url: "/orders/{{ vars.box }}",
    actions: [{ action: "track", title: "Track it", url: "/orders/{{ vars.box }}/tracking" }],
    locales: { de: { title: "Box {{ vars.box }} ist unterwegs", body: "Sie ist bald bei dir." } },
    category: "orders",
    inbox: true,
    vars: { day: "tomorrow" },
  },
  "welcome-back": {
    title: "Welcome back{% if user.name %}, {{ user.name }}{% endif %}",
    body: "There are new recipes since your last visit.",
    url: "/recipes",
  },
};

const DRAFT = {
  title: "Soup week starts on Monday",
  body: 'Seven soups in seven days, {{ user.name | default: "chef" }}.',
  vars: {},
  to: { topics: ["recipes"] },
};

export async function addTemplates({ api }: Stack): Promise<void> {
  for (const [label, payload] of Object.entries(TEMPLATES))
    bodyOf(await api("PUT", `/templates/${label}`, { payload }));
  bodyOf(await api("PUT", "/drafts/sample-soup-week", { send: DRAFT }));
}
