import { html } from "hono/html";
import { built, type Heading, type Html, layout, navLink } from "./layout.ts";
import type { Entry, Passage, Rendered } from "./manual-format.ts";
import { QUERY_LENGTH } from "./search.ts";
import type { Visit } from "./sources.ts";

const DESCRIPTION = "How to subscribe people, send to them, and run the service.";

export function groupsOf(contents: Entry[]): [string, Entry[]][] {
  const names = new Set(contents.map(({ group }) => group));
  return [...names].map((name) => [name, contents.filter(({ group }) => group === name)]);
}

function frame(visit: Visit, contents: Entry[], heading: Heading, content: Html, query = ""): Html {
  const page = html`<div class="manual">
    <form role="search" action="/docs">
      <input type="search" name="q" value="${query}" maxlength="${QUERY_LENGTH}" placeholder="Search the manual" aria-label="Search the manual">
      <button class="button">Search</button>
    </form>
    <main id="main">${content}</main>
    <nav aria-label="Manual">
      ${groupsOf(contents).map(
        ([name, entries]) => html`<strong>${name}</strong>
          <ul>${entries.map(({ slug, title }) => html`<li>${navLink(visit, `/docs/${slug}`, title)}</li>`)}</ul>`,
      )}
    </nav>
  </div>`;
  return layout(visit, heading, page);
}

export function manualHome(visit: Visit, contents: Entry[]): Html {
  const tile = ({ slug, title, summary }: Entry): Html =>
    html`<li><a href="/docs/${slug}">${title}</a><p>${summary}</p></li>`;
  const content = html`<h1>The manual</h1>
    <p class="muted">${DESCRIPTION}</p>
    ${groupsOf(contents).map(([name, entries]) => html`<h2>${name}</h2><ul class="tiles">${entries.map(tile)}</ul>`)}`;
  return frame(visit, contents, { title: "The manual", description: DESCRIPTION }, content);
}

export function manualPage(visit: Visit, contents: Entry[], entry: Entry, page: Rendered): Html {
  const { slug, title, summary } = entry;
  const content = html`<h1>${title}</h1>
    <nav class="sections" aria-label="On this page">
      ${page.sections.map((section) => html`<a href="#${section.id}">${section.title}</a>`)}
    </nav>
    <div class="prose">${built(page.html, visit)}</div>
    <p><a href="/docs/${slug}.md">This page as Markdown</a></p>`;
  return frame(visit, contents, { title, description: summary }, content);
}

export function searchPage(visit: Visit, contents: Entry[], query: string, results: Passage[]): Html {
  const result = ({ id, page, heading, text }: Passage): Html =>
    html`<li><a href="${id}">${page}${heading && `: ${heading}`}</a><p>${text}</p></li>`;
  const content = html`<h1>Search</h1>
    ${
      results.length > 0
        ? html`<ol class="results">${results.map(result)}</ol>`
        : html`<p>Nothing in the manual matches “${query}”. The <a href="/reference">API reference</a> lists every field.</p>`
    }`;
  return frame(visit, contents, { title: "Search", description: DESCRIPTION }, content, query);
}

export function missingPage(visit: Visit, contents: Entry[]): Html {
  const content = html`<h1>There is no such page</h1><p>Search the manual, or see <a href="/docs">its contents</a>.</p>`;
  return frame(visit, contents, { title: "Not found", description: DESCRIPTION }, content);
}
