import type { WholeSend } from "@shirase/contract/notify";
import type { TemplatePreview, TemplatePreviewInput } from "@shirase/contract/templates";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { ApiError } from "../../api/client.ts";
import { useSettled } from "../../components/use-settled.ts";
import { useApp } from "../../current-app.ts";
import { contentOf, isLiquid } from "./draft.ts";
import { isVars, VARS_RULE } from "./vars-field.tsx";

export interface Reader {
  /** A user's id, or a device's. */
  person: string;
  locale: string;
  vars?: unknown;
}

/** What is still blank would be refused, and is no reason to show nothing. */
export function previewRequest(draft: WholeSend, { person, locale, vars }: Reader): TemplatePreviewInput {
  const content = contentOf(draft);
  const written = Object.entries(content.locales ?? {}).filter(([, { title, body }]) => title && body);
  return {
    payload: {
      ...content,
      title: content.title || "Your title",
      body: content.body || "Your message appears here.",
      actions: content.actions?.map((button) => ({ ...button, title: button.title || "Button" })),
      locales: Object.fromEntries(written),
      digest: draft.digest?.key ? draft.digest : undefined,
      // A text that only the inbox holds may be longer than a push.
      ...(draft.push === false && { inbox: true, push: false }),
      ...(draft.private && { inbox: true, private: true }),
    },
    vars: isVars(vars) ? vars : undefined,
    locale: locale || undefined,
    ...(/^sub_\d+$/.test(person) ? { subscriptionId: person } : { userId: person || undefined }),
  };
}

/** The server's own rendering of a Liquid draft. Both members are missing for one that is not Liquid. */
export function useRendered(draft: WholeSend, reader: Reader): { rendered?: TemplatePreview; fault?: string } {
  const { api } = useApp();
  const badVars = [draft.vars, reader.vars].some((vars) => vars !== undefined && !isVars(vars));
  const asked = useSettled(isLiquid(draft) && !badVars ? JSON.stringify(previewRequest(draft, reader)) : "");
  const { data, error } = useQuery({
    queryKey: [api.prefix, "preview", asked],
    queryFn: () => api.post("/templates/preview", { body: JSON.parse(asked) }),
    enabled: asked !== "",
    placeholderData: keepPreviousData,
  });
  if (!isLiquid(draft)) return {};
  if (badVars) return { fault: `The variables ${VARS_RULE}.` };
  if (error instanceof ApiError && error.status === 404) return { fault: "No user or device has that id." };
  return error ? { fault: error.message.replaceAll("payload.", "") } : { rendered: data };
}
