import { CopiedSend, Draft, DraftInput, ListedDraft } from "@shirase/contract/drafts";
import { Name, PageQuery, pageOf } from "@shirase/contract/fields";
import { Template, TemplateInput, TemplatePreview, TemplatePreviewInput } from "@shirase/contract/templates";
import { deleteDraft, getDraft, listDrafts, putDraft } from "@shirase/core/content/drafts";
import { previewTemplate } from "@shirase/core/content/preview";
import { deleteTemplate, getTemplate, listTemplates, putTemplate } from "@shirase/core/content/templates";
import { copyNotification } from "@shirase/core/delivery/log/copy";
import { z } from "zod";
import { appAccess } from "../http/access.ts";
import { type Route, route } from "../http/route.ts";

const params = z.object({ label: Name });
const template = { path: "/templates/:label", params } as const;
const draft = { path: "/drafts/:label", params } as const;

export const templateRoutes: Route[] = [
  route(
    appAccess("notify"),
    {
      id: "listTemplates",
      method: "GET",
      path: "/templates",
      summary: "List templates",
      query: PageQuery,
      response: pageOf(Template),
    },
    ({ core, app, query }) => listTemplates(core, app, query),
  ),
  route(
    appAccess("notify", "viewer"),
    {
      id: "previewTemplate",
      method: "POST",
      path: "/templates/preview",
      summary: "Render a payload for one person, and send nothing",
      whileSuspended: true,
      body: TemplatePreviewInput,
      response: TemplatePreview,
    },
    ({ core, app, body }) => previewTemplate(core, app, body),
  ),
  route(
    appAccess("notify"),
    { ...template, id: "getTemplate", method: "GET", summary: "Get a template", response: Template },
    ({ core, app, params }) => getTemplate(core, app, params.label),
  ),
  route(
    appAccess("notify"),
    {
      ...template,
      id: "putTemplate",
      method: "PUT",
      summary: "Save a template",
      body: TemplateInput,
      response: Template,
    },
    ({ core, app, params, body }) => putTemplate(core, app, params.label, body.payload),
  ),
  route(
    appAccess("notify"),
    { ...template, id: "deleteTemplate", method: "DELETE", summary: "Delete a template" },
    ({ core, app, params }) => deleteTemplate(core, app, params.label),
  ),
  route(
    appAccess("notify"),
    {
      id: "listDrafts",
      method: "GET",
      path: "/drafts",
      summary: "List drafts",
      query: PageQuery,
      response: pageOf(ListedDraft),
    },
    ({ core, app, query }) => listDrafts(core, app, query),
  ),
  route(
    appAccess("notify"),
    { ...draft, id: "getDraft", method: "GET", summary: "Get a draft", response: Draft },
    ({ core, app, params }) => getDraft(core, app, params.label),
  ),
  route(
    appAccess("notify"),
    { ...draft, id: "putDraft", method: "PUT", summary: "Save an unfinished send", body: DraftInput, response: Draft },
    ({ core, app, params, body }) => putDraft(core, app, params.label, body),
  ),
  route(
    appAccess("notify"),
    { ...draft, id: "deleteDraft", method: "DELETE", summary: "Delete a draft" },
    ({ core, app, params }) => deleteDraft(core, app, params.label),
  ),
  route(
    appAccess("notify"),
    {
      id: "copyNotification",
      method: "GET",
      path: "/notifications/:id/copy",
      summary: "Get a send with its audience, to send it again",
      response: CopiedSend,
    },
    ({ core, app, params }) => copyNotification(core, app, params.id),
  ),
];
