import type { Content, Translation } from "@shirase/contract/content";
import { LIMITS } from "@shirase/contract/limits";
import type { AudienceInput, WholeSend } from "@shirase/contract/notify";
import { measurePush } from "@shirase/contract/wire";
import { ApiError, fieldFault } from "../../api/client.ts";
import type { Values } from "../../components/form.tsx";
import { fromLocalInput, plural } from "../../format.ts";
import { readTo } from "./audience-fields.tsx";
import { readContent } from "./content-fields.tsx";
import { checkExperiment, readExperiment } from "./experiment-fields.tsx";
import { checkRestraint, readRestraint } from "./restraint-fields.tsx";
import { checkVars, parseVars } from "./vars-field.tsx";

/** A draft, a copy of a send, or a template. */
export type Unfinished = Partial<WholeSend>;

/** Every field that the form has a place for is a member, if only as undefined. The rest of `initial` is carried along. */
export function readDraft(values: Values, initial: Unfinished): WholeSend {
  const when = values.text("when");
  const onlyLocales = values.list("onlyLocales");
  const content = readContent(values, initial);
  return {
    ...content,
    ...readExperiment(values, content.locales),
    ...readRestraint(values),
    vars: values.checked("liquid") ? parseVars(values.text("vars")) : undefined,
    to: readTo(values, initial.to),
    onlyLocales: onlyLocales.length > 0 ? onlyLocales : undefined,
    sendAt: when === "sendAt" ? fromLocalInput(values.text("sendAt")) : undefined,
    localTime: when === "localTime" ? values.text("localTime") : undefined,
    category: values.optional("category"),
    ttl: Number(values.text("ttl")) || undefined,
    urgency: values.optional("urgency") as WholeSend["urgency"],
    collapseKey: values.optional("collapseKey"),
    bypassQuietHours: values.checked("bypassQuietHours") || undefined,
    inbox: values.checked("inbox") || undefined,
    push: values.checked("inbox") && values.checked("noPush") ? false : undefined,
    private: values.checked("private") || undefined,
  };
}

export function isLiquid({ vars, digest }: Unfinished): boolean {
  return vars !== undefined || digest !== undefined;
}

export function audienceOf({ to, endpoint, exceptUserIds, onlyLocales }: Unfinished): AudienceInput {
  return { to, endpoint, exceptUserIds, onlyLocales };
}

/** What a draft says and how it is shown, without its audience, time and delivery. */
export function contentOf(draft: WholeSend): Content & Pick<WholeSend, "vars"> {
  const { title, body, locales, url, icon, badge, image, actions, data, expo } = draft;
  const { tag, dir, renotify, requireInteraction, silent, timestamp, appBadge } = draft;
  return {
    ...{ title, body, locales, url, icon, badge, image, actions, data, expo },
    ...{ tag, dir, renotify, requireInteraction, silent, timestamp, appBadge },
    vars: isLiquid(draft) ? (draft.vars ?? {}) : undefined,
  };
}

/** What stays when a template is put in. */
export function withoutContent(draft: WholeSend): Unfinished {
  const content = contentOf(draft);
  return Object.fromEntries(Object.entries(draft).filter(([name]) => !(name in content)));
}

/** A link that is still being typed cannot be resolved, so it is left out until it can. */
export function renderable(draft: Content, siteUrl: string): Content {
  const whole = (link?: string): string | undefined => (link && URL.canParse(link, siteUrl) ? link : undefined);
  const withWholeLinks = <Texts extends Translation>(texts: Texts): Texts => ({
    ...texts,
    url: whole(texts.url),
    image: whole(texts.image),
    actions: texts.actions?.map((button) => ({ ...button, url: whole(button.url), icon: whole(button.icon) })),
  });
  const locales = Object.entries(draft.locales ?? {}).map(([tag, texts]) => [tag, withWholeLinks(texts)]);
  return {
    ...withWholeLinks(draft),
    icon: whole(draft.icon),
    badge: whole(draft.badge),
    locales: Object.fromEntries(locales),
  };
}

export function pushBytes(draft: Content, siteUrl: string): ReturnType<typeof measurePush> {
  return measurePush(renderable(draft, siteUrl), siteUrl);
}

/** Hours ahead of UTC, of the zones where a time comes first and last. */
export const [FIRST_ZONE, LAST_ZONE] = [14, -12];

export function hasPassedIn(offset: number, localTime: string): boolean {
  return Date.parse(`${localTime}Z`) - offset * 3_600_000 <= Date.now();
}

/** The API takes a time up to an hour ago, and sends at once. */
export function checkTiming({ sendAt, localTime }: { sendAt?: string | null; localTime?: string | null }): void {
  if (sendAt && Date.parse(sendAt) <= Date.now())
    throw fieldFault("sendAt", "that time has passed. Choose a later one");
  if (localTime && hasPassedIn(LAST_ZONE, localTime))
    throw fieldFault("localTime", "that time has passed in every zone. Choose a later one");
}

/** The plainest faults, caught before anyone is asked to confirm. The API finds the rest. */
export function checkDraft(draft: WholeSend, siteUrl: string): void {
  const { title, body, sendAt, localTime } = draft;
  const blank = Object.entries({ title, body, sendAt, localTime }).filter(([, text]) => text === "");
  if (blank.length > 0) {
    const issues = blank.map(([path]) => ({ path, message: "is required" }));
    throw new ApiError(400, "Fill in the title, the message and the time.", { issues });
  }
  if (draft.renotify && !draft.tag)
    throw fieldFault("tag", "is needed to alert again, since only a tag replaces a notification");
  checkVars(draft.vars);
  checkTiming(draft);
  checkRestraint(draft);
  checkExperiment(draft);
  const { bytes, locale } = pushBytes(draft, siteUrl);
  if (bytes > LIMITS.pushBytes && !draft.private && draft.push !== false && !isLiquid(draft)) {
    const excess = plural(bytes - LIMITS.pushBytes, "byte");
    throw fieldFault(locale ? `locales.${locale}.body` : "body", `the push is ${excess} too long. Shorten it`);
  }
}
