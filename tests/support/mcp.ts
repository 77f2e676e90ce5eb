import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import type { TestStack } from "./stack.ts";

/** Calls one tool through the official client with the `notify` key, and gives its structured result. */
export async function callTool(stack: TestStack, name: string, args: Record<string, unknown> = {}) {
  const client = new Client({ name: "test", version: "1" });
  const requestInit = { headers: { Authorization: `Bearer ${stack.keys.notify}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL(`${stack.url}/mcp`), { requestInit }));
  try {
    return (await client.callTool({ name, arguments: args })).structuredContent;
  } finally {
    await client.close();
  }
}
