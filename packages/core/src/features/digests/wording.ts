import { namesRead } from "../../content/check-liquid.ts";
import type { Message } from "../../content/message.ts";
import { renderFor } from "../../content/render.ts";

/** A closed digest's title and body, for the log. One that reads attributes is left out, since the log keeps none. */
export function shownWording(
  { content, scopes }: Pick<Message, "content" | "scopes">,
  siteUrl: string,
): Message["shown"] {
  function render(text: string): string | undefined {
    const alone = { title: text, body: "" };
    if ((["user", "device"] as const).some((scope) => namesRead(alone, scope).length > 0)) return undefined;
    const rendered = renderFor({ content: alone, scopes }, { locale: null }, siteUrl);
    return rendered.problem ? undefined : rendered.content.title;
  }
  return { title: render(content.title), body: render(content.body) };
}
