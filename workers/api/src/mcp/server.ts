import {
  type CallToolResult,
  createMcpHandler,
  type Tool as ListedTool,
  ProtocolError,
  ProtocolErrorCode,
  Server,
} from "@modelcontextprotocol/server";
import { SCOPES, type Scope } from "@shirase/contract/apps";
import { ShiraseError } from "@shirase/contract/errors";
import { version } from "../../package.json";
import { toJsonSchema } from "../openapi/schemas.ts";
import type { CallApi, Tool } from "./tool.ts";
import { TOOLS } from "./tools.ts";

function listed({ name, title, description, annotations, input }: Tool): ListedTool {
  const inputSchema = toJsonSchema(input, "input") as ListedTool["inputSchema"];
  return { name, title, description, annotations, inputSchema };
}

/** A refusal is a result and no protocol error, so that the model reads it and can mend its call. */
async function run(tool: Tool, api: CallApi, args: unknown): Promise<CallToolResult> {
  try {
    const answer = await tool.run(api, args);
    return { content: [{ type: "text", text: JSON.stringify(answer) }], structuredContent: { ...answer } };
  } catch (error) {
    if (!(error instanceof ShiraseError)) throw error;
    return { content: [{ type: "text", text: `${error.code}: ${error.message}` }], isError: true };
  }
}

function createServer(scope: Scope, api: CallApi): Server {
  const server = new Server({ name: "shirase", title: "Shirase", version }, { capabilities: { tools: {} } });
  server.setRequestHandler("tools/list", () => ({
    tools: TOOLS.filter((tool) => SCOPES.indexOf(tool.scope) <= SCOPES.indexOf(scope)).map(listed),
  }));
  server.setRequestHandler("tools/call", ({ params }) => {
    const tool = TOOLS.find(({ name }) => name === params.name);
    if (!tool) throw new ProtocolError(ProtocolErrorCode.InvalidParams, `There is no tool ${params.name}.`);
    return run(tool, api, params.arguments ?? {});
  });
  return server;
}

/** Each request gets a server of its own, so nothing is kept between requests or shared between keys. */
export function mcpResponse(request: Request, scope: Scope, api: CallApi): Promise<Response> {
  return createMcpHandler(() => createServer(scope, api)).fetch(request);
}
