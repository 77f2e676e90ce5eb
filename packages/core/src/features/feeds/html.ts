import { Tokenizer, type TokenizerCallbacks } from "htmlparser2";

interface Visitor {
  open?(name: string, attributes: Map<string, string>): void;
  close?(name: string): void;
  text?(text: string): void;
}

const FEED_TYPE = /^application\/((rss|atom|rdf)\+xml|feed\+json)\b/i;
const UNREAD = new Set(["script", "style", "figcaption", "noscript", "svg", "iframe"]);
const INLINE = /^(a|abbr|b|cite|code|del|em|font|i|ins|kbd|mark|q|s|small|span|strong|sub|sup|time|u|wbr)$/;

/** No tree is kept, so tags that are never closed cost no more than any others. */
function scan(html: string, visitor: Visitor): void {
  let [tag, name, value] = ["", "", ""];
  let attributes = new Map<string, string>();
  const lower = (start: number, end: number): string => html.slice(start, end).toLowerCase();
  const ignore = (): void => undefined;
  const callbacks: TokenizerCallbacks = {
    onopentagname: (start, end) => {
      [tag, attributes] = [lower(start, end), new Map()];
    },
    onattribname: (start, end) => {
      [name, value] = [lower(start, end), ""];
    },
    onattribdata: (start, end) => {
      value += html.slice(start, end);
    },
    onattribentity: (code) => {
      value += String.fromCodePoint(code);
    },
    onattribend: () => attributes.set(name, value),
    onopentagend: () => visitor.open?.(tag, attributes),
    onselfclosingtag: () => {
      visitor.open?.(tag, attributes);
      visitor.close?.(tag);
    },
    onclosetag: (start, end) => visitor.close?.(lower(start, end)),
    ontext: (start, end) => visitor.text?.(html.slice(start, end)),
    ontextentity: (code) => visitor.text?.(String.fromCodePoint(code)),
    oncdata: ignore,
    oncomment: ignore,
    ondeclaration: ignore,
    onprocessinginstruction: ignore,
    onend: ignore,
  };
  const tokenizer = new Tokenizer({}, callbacks);
  tokenizer.write(html);
  tokenizer.end();
}

export function htmlToText(html: string): string {
  let text = "";
  let unread: string | undefined;
  const separate = (name: string): void => {
    if (!INLINE.test(name)) text += " ";
  };
  scan(html, {
    open(name) {
      if (UNREAD.has(name)) unread ??= name;
      separate(name);
    },
    close(name) {
      if (name === unread) unread = undefined;
      separate(name);
    },
    text(part) {
      if (!unread) text += part;
    },
  });
  return text;
}

/** Feeds do not say whether a title is markup. A tag that is never closed, as in `Vec<T>`, is taken for text. */
export function titleToText(title: string): string {
  const closed = new Set(["br", "img", ...Array.from(title.toLowerCase().matchAll(/<\/(\w+)/g), ([, name]) => name)]);
  return htmlToText(
    title.replace(/<(\w+)/g, (tag, name: string) => (closed.has(name.toLowerCase()) ? tag : `&lt;${name}`)),
  );
}

/** Leaves out counting pixels, and the emoji that WordPress turns into pictures. */
export function imagesIn(html: string): string[] {
  const sources: string[] = [];
  scan(html, {
    open(name, attributes) {
      const isTiny =
        Number(attributes.get("width") || Number.NaN) <= 2 || /smiley|emoji/.test(attributes.get("class") ?? "");
      if (name === "img" && !isTiny) sources.push(attributes.get("src") ?? "");
    },
  });
  return sources;
}

/** The first feed that a page links to, apart from those of comments. */
export function feedLinkIn(html: string, pageUrl: string): string | undefined {
  const links: URL[] = [];
  let base = pageUrl;
  scan(html, {
    open(name, attributes) {
      const href = attributes.get("href");
      if (!href || !URL.canParse(href, base)) return;
      if (name === "base") base = new URL(href, base).href;
      const isAlternate = /\b(alternate|feed)\b/i.test(attributes.get("rel") ?? "");
      if (isAlternate && FEED_TYPE.test(attributes.get("type") ?? "")) links.push(new URL(href, base));
    },
  });
  return links.find(({ pathname, search }) => !/\bcomments\b/.test(pathname + search))?.href;
}
