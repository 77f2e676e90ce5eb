import { html, raw } from "hono/html";
import { OPENAPI, type Operation, type Parameter } from "./document.ts";
import { type Field, fieldList, fieldsOf, type Html, prose } from "./fields.ts";
import { STYLE } from "./reference-style.ts";
import { SCHEMA_PREFIX } from "./schemas.ts";
import { REFUSALS } from "./wording.ts";

const PLACES: Record<Parameter["in"], string> = { path: "Path", query: "Query", header: "Headers" };
const SCHEME_TITLES: Record<string, string> = {
  apiKey: "API key",
  userToken: "User token",
  login: "Login",
  setupToken: "Set-up token",
};

const anchorOf = (title: string): string => title.toLowerCase().replaceAll(" ", "-");

function inputs(title: string, fields: Field[]): Html | "" {
  return fields.length === 0 ? "" : html`<h3>${title}</h3>${fieldList(fields, "required")}`;
}

function operationEntry(method: string, path: string, operation: Operation): Html {
  const parameters = Object.entries(PLACES).map(([place, title]) => {
    const own = operation.parameters.filter((parameter) => parameter.in === place);
    return inputs(
      title,
      own.map(({ name, required, description, schema }) => ({ name, required, schema: { ...schema, description } })),
    );
  });
  const body = operation.requestBody?.content?.["application/json"].schema ?? {};
  const successes = Object.entries(operation.responses).filter(([status]) => status.startsWith("2"));
  const answer = successes[0]?.[1].content?.["application/json"].schema;
  return html`<details id="${operation.operationId}">
    <summary>
      <span class="method ${method}">${method.toUpperCase()}</span> <span class="path">${path}</span>
      <span class="about">${operation.summary}</span>
    </summary>
    <div>
      <p>${prose(operation.description)}</p>
      ${parameters}${inputs("Body", fieldsOf(body))}
      <h3>Answer: ${successes.map(([status]) => status).join(" or ")}</h3>
      ${answer ? fieldList(fieldsOf(answer), "optional") : html`<p>There is no body.</p>`}
    </div>
  </details>`;
}

function section(title: string, content: Html): Html {
  return html`<section><h2 id="${anchorOf(title)}">${title}</h2>${content}</section>`;
}

function terms(entries: [term: string, meaning: string | undefined][]): Html {
  return html`<dl>${entries.map(([term, meaning]) => html`<dt>${term}</dt><dd>${prose(meaning)}</dd>`)}</dl>`;
}

/** The OpenAPI document as one page, with no script. */
export function referencePage(origin: string): Html {
  const { info, tags, paths, components } = OPENAPI;
  const routesOf = (tag: string): Html[] =>
    Object.entries(paths).flatMap(([path, methods]) =>
      Object.entries(methods)
        .filter(([, operation]) => operation.tags.includes(tag))
        .map(([method, operation]) => operationEntry(method, path, operation)),
    );
  const sections: [string, Html][] = [
    [
      "Credentials",
      terms(
        Object.entries(components.securitySchemes).map(([name, { description }]) => [
          SCHEME_TITLES[name] ?? name,
          description,
        ]),
      ),
    ],
    ...tags.map(({ name, description }): [string, Html] => [name, html`<p>${prose(description)}</p>${routesOf(name)}`]),
    [
      "Errors",
      html`${fieldList(fieldsOf({ $ref: `${SCHEMA_PREFIX}ErrorAnswer` }), "optional")}
      ${terms(Object.entries(REFUSALS).map(([status, { name }]) => [status, components.responses[name]?.description]))}`,
    ],
  ];
  const example = `curl ${origin}/api/v1/notify \\
  -H "Authorization: Bearer $SHIRASE_API_KEY" \\
  -d '{"title": "Shipped", "body": "Order 7 is on its way", "to": {"userIds": ["u42"]}}'`;

  return html`<!doctype html>
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <title>${info.title}</title>
        <link rel="icon" href="/favicon.svg" />
        <style>${raw(STYLE)}</style>
      </head>
      <body>
        <nav aria-label="Sections">${sections.map(([title]) => html`<a href="#${anchorOf(title)}">${title}</a>`)}</nav>
        <main>
          <h1>${info.title}</h1>
          <p>Version ${info.version} · <a href="/openapi.json">OpenAPI 3.1</a> · <a href="/">Dashboard</a></p>
          <pre>${example}</pre>
          ${info.description.split("\n\n").map((paragraph) => html`<p>${prose(paragraph)}</p>`)}
          ${sections.map(([title, content]) => section(title, content))}
        </main>
      </body>
    </html>`;
}
