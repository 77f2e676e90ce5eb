import type { Attributes } from "@shirase/contract/attributes";
import { type Content, hasLiquid, isAppLink } from "@shirase/contract/content";
import { isLink } from "@shirase/contract/fields";
import { LIMITS } from "@shirase/contract/limits";
import type { ReasonCode } from "@shirase/contract/reasons";
import type { DigestSummary } from "@shirase/contract/restraint";
import type { Vars } from "@shirase/contract/templating";
import { measurePush, translate } from "@shirase/contract/wire";
import { LiquidError } from "liquidjs";
import { cutToBytes, jsonBytes } from "./graphemes.ts";
import { isOverBudget, Rendering, renderLink, renderText } from "./liquid.ts";

/** What a Liquid text sees, besides the person. */
export interface Scopes {
  vars?: Vars;
  digest?: DigestSummary;
  event?: object;
  item?: object;
}

export interface Person {
  user?: Attributes;
  device?: Attributes;
  locale: string | null;
}

/** `detail` names a field and never a value, since it is stored in the log. */
export interface Unsendable {
  code: Extract<ReasonCode, "empty_title" | "render_failed">;
  detail?: string;
}

/** `content` is in the person's language alone. */
export interface Rendered {
  content: Content;
  problem?: Unsendable;
}

interface Source {
  content: Content;
  scopes?: Scopes;
  push?: boolean;
  private?: boolean;
}

function inOneLanguage({ lang, ...content }: Content & { lang?: string }): Content {
  // A push names its language by the translation that it was made from.
  return { ...content, locales: lang ? { [lang]: { title: content.title, body: content.body } } : undefined };
}

function renderFields(source: Content & { lang?: string }, rendering: Rendering): Rendered {
  let problem: Unsendable | undefined;
  const text = (liquid: string): string => (hasLiquid(liquid) ? renderText(liquid, rendering) : liquid);
  /** A picture has no `field`, since the push is still worth sending without it. */
  function link(liquid: string | undefined, field?: string, isValid = isLink): string | undefined {
    if (liquid === undefined || !hasLiquid(liquid)) return liquid;
    const url = renderLink(liquid, rendering);
    if (isValid(url)) return url;
    if (url && field) problem ??= { code: "render_failed", detail: `${field} came out as a link that is not allowed` };
    return undefined;
  }
  const content = {
    ...source,
    title: text(source.title),
    body: text(source.body),
    url: link(source.url, "url"),
    icon: link(source.icon),
    badge: link(source.badge),
    image: link(source.image),
    actions: source.actions?.flatMap((button, index) => {
      const title = text(button.title);
      return title ? { ...button, title, url: link(button.url, `actions.${index}.url`), icon: link(button.icon) } : [];
    }),
    expo: source.expo && { ...source.expo, url: link(source.expo.url, "expo.url", isAppLink) },
  };
  return { content, problem };
}

/** Cuts the body, and then the title. Null if the links and the data leave no room for a title. */
function fitted(content: Content, siteUrl: string, room: number): Content | null {
  const excess = measurePush(inOneLanguage(content), siteUrl).bytes - room;
  if (excess <= 0) return content;
  const forText = jsonBytes(content.title) + jsonBytes(content.body) - excess;
  const title = cutToBytes(content.title, forText);
  return title ? { ...content, title, body: cutToBytes(content.body, forText - jsonBytes(title)) } : null;
}

/** A Liquid message as one person gets it. */
export function renderFor(source: Source, { user, device, locale }: Person, siteUrl: string): Rendered {
  const failed = (detail: string): Rendered => ({
    content: { title: "", body: "" },
    problem: { code: "render_failed", detail },
  });
  let rendered: Rendered;
  try {
    rendered = renderFields(translate(source.content, locale), new Rendering({ ...source.scopes, user, device }));
  } catch (error) {
    if (!LiquidError.is(error)) throw error;
    return failed(isOverBudget(error) ? "it takes too much work" : "a filter refused its value");
  }
  const problem: Unsendable | undefined = rendered.content.title === "" ? { code: "empty_title" } : rendered.problem;
  if (problem) return { content: inOneLanguage(rendered.content), problem };
  const room = source.private || source.push === false ? LIMITS.privateBytes : LIMITS.pushBytes;
  const content = fitted(rendered.content, siteUrl, room);
  return content ? { content: inOneLanguage(content) } : failed("its links, buttons and data leave no room for text");
}
