import type { TemplatePayload } from "@shirase/contract/templates";
import { bodyOf } from "../stack/http.ts";
import type { Stack } from "../stack.ts";

const TEMPLATES: Record<string, TemplatePayload> = {
  "box-shipped": {
    title: "Box {{ vars.box }} is on its way",
    body: "Dinner for {{ user.householdSize | default: 2 }} arrives {{ vars.day }}.",
    url: "/orders/{{ vars.box }}",
    actions: [{ action: "track", title: "Track it", url: "/orders/{{ vars.box }}/tracking" }],
    locales: { de: { title: "Box {{ vars.box }} ist unterwegs", body: "Sie ist bald bei dir." } },
    category: "orders",
    inbox: true,
    vars: { day: "tomorrow" },
  },
  "welcome-back": {
    title: "Welcome back",
    body: "There are new {% if user.vegetarian %}vegetarian {% endif %}recipes since your last visit.",
    url: "/recipes",
  },
};

const DRAFT = {
  title: "Soup week starts on Monday",
  body: "Seven soups in seven days, each for {{ user.householdSize | default: 2 }}.",
  vars: {},
  to: { topics: ["recipes"] },
};

export async function addTemplates({ api }: Stack): Promise<void> {
  for (const [label, payload] of Object.entries(TEMPLATES))
    bodyOf(await api("PUT", `/templates/${label}`, { payload }));
  bodyOf(await api("PUT", "/drafts/sample-soup-week", { send: DRAFT }));
}
