import hljs from "highlight.js/lib/common";
import { Marked, Renderer, type Token, type Tokens } from "marked";
import { getHeadingList, gfmHeadingId } from "marked-gfm-heading-id";
import type { Passage, Rendered } from "../manual-format.ts";

/** A block that scrolls sideways must be reachable by keyboard. */
export function highlight(language: string | undefined, code: string): string {
  return `<pre tabindex="0"><code>${hljs.highlight(code, { language: language || "text" }).value}</code></pre>`;
}

const markdown = new Marked(gfmHeadingId(), {
  renderer: {
    code: ({ lang, text }) => highlight(lang, text),
    table(token) {
      const table = Renderer.prototype.table.call(this, token).replaceAll("<th></th>", "<td></td>");
      return `<div class="table" tabindex="0">${table}</div>`;
    },
    link(token) {
      // The rest of the repository is not on the site.
      if (token.href.startsWith("../")) return this.parser.parseInline(token.tokens);
      const href = token.href.replace(/^([\w-]+)\.md/, "/docs/$1");
      return Renderer.prototype.link.call(this, { ...token, href });
    },
    image(token) {
      return Renderer.prototype.image.call(this, { ...token, href: `/site/manual/${token.href}` });
    },
  },
});

function plainText(tokens: Token[]): string {
  const pieces: string[] = [];
  markdown.walkTokens(tokens, (token) => {
    if ("text" in token && !("tokens" in token && token.tokens)) pieces.push(token.text);
    else if (!["strong", "em", "link"].includes(token.type)) pieces.push(" ");
  });
  return pieces.join("").replace(/\s+/g, " ").trim();
}

function blockText(token: Token): string {
  if (token.type !== "table") return plainText([token]);
  return (token as Tokens.Table).rows
    .flat()
    .map((cell) => plainText(cell.tokens))
    .join(" ");
}

export interface Document {
  title: string;
  /** The first sentence. */
  summary: string;
  rendered: Rendered;
  passages: Passage[];
}

/** `source` begins with its title, as every file of the manual does. */
export function readDocument(slug: string, source: string): Document {
  const title = plainText(markdown.lexer(source).slice(0, 1));
  const body = source.slice(source.indexOf("\n"));
  const html = markdown.parse(body, { async: false });
  const headings = getHeadingList();
  const tokens = markdown.lexer(body);

  const starts = tokens.flatMap(({ type }, index) => (type === "heading" ? index : []));
  const passages = [-1, ...starts].map((start, index) => {
    const heading = headings[index - 1];
    return {
      id: `/docs/${slug}${heading ? `#${heading.id}` : ""}`,
      page: title,
      heading: heading?.raw ?? "",
      text: tokens
        .slice(start + 1, starts[index])
        .map(blockText)
        .join(" ")
        .trim(),
    };
  });
  const sections = headings.filter(({ level }) => level === 2).map(({ id, raw }) => ({ id, title: raw }));
  const opening = plainText(tokens.filter(({ type }) => type === "paragraph").slice(0, 1));
  return { title, summary: opening.replace(/(?<=\.) .*/, ""), rendered: { html, sections }, passages };
}
