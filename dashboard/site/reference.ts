import { html } from "hono/html";
import { type Html, head, topBar } from "./layout.ts";
import type { Visit } from "./sources.ts";

/** Left to itself, Scalar would fetch fonts from its makers, report to them and offer their services. */
const SCALAR = {
  url: "/openapi.json",
  withDefaultFonts: false,
  telemetry: false,
  proxyUrl: "",
  agent: { disabled: true },
  mcp: { disabled: true },
  showDeveloperTools: "never",
  hideClientButton: true,
  hideDarkModeToggle: true,
  hideModels: true,
  documentDownloadType: "direct",
  theme: "none",
};

export function referencePage(visit: Visit): Html {
  return html`<!doctype html>
<html lang="en">
  <head>
    ${head(visit, { title: "API reference", description: "Every route and field, with requests to try." })}
    <link rel="stylesheet" href="/site/reference.css">
  </head>
  <body>
    ${topBar(visit)}
    <noscript>This page needs JavaScript. <a href="/docs/api">The manual</a> and <a href="/openapi.json">the OpenAPI document</a> do not.</noscript>
    <div id="reference" data-configuration="${JSON.stringify(SCALAR)}"></div>
    <script src="/site/scalar.js" defer></script>
    <script src="/site/reference.js" defer></script>
  </body>
</html>`;
}
