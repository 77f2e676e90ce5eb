import { PITCH } from "./landing.ts";
import { groupsOf } from "./manual.ts";
import type { Entry } from "./manual-format.ts";
import type { Visit } from "./sources.ts";

/** The manual's contents, in the form that llmstxt.org describes. */
export function llmsText({ site, origin }: Visit, contents: Entry[]): string {
  const line = ({ slug, title, summary }: Entry): string => `- [${title}](${origin}/docs/${slug}.md): ${summary}`;
  const blocks = [
    `# ${site.name}`,
    `> ${PITCH}`,
    `The API is at ${origin}/api/v1, and the MCP server at ${origin}/mcp.`,
    ...groupsOf(contents).flatMap(([name, entries]) => [`## ${name}`, entries.map(line).join("\n")]),
    "## Reference",
    `- [OpenAPI](${origin}/openapi.json): Every route and field.`,
  ];
  return `${blocks.join("\n\n")}\n`;
}
