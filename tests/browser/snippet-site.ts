import { createServer, type RequestListener, request as send } from "node:http";
import { text } from "node:stream/consumers";
import { SignJWT } from "jose";
import { expect, onTestFinished } from "vitest";
import { listen } from "../../packages/sandbox/src/loopback.ts";
import type { Stack } from "../../packages/sandbox/src/stack.ts";

export const PATIENCE = { timeout: 30_000, interval: 50 };

async function serve(listener: RequestListener) {
  const server = createServer(listener);
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${await listen(server, 0)}`;
}

export type Site = Awaited<ReturnType<typeof startSite>>;

/**
 * A customer's site under a strict content security policy, for one test: its port is new, so the browser's storage is
 * empty. It reaches the stack through a relay that notes the API calls and can drop or hold them. Unless it is
 * `live`, the relay gives no tickets, so that an inbox changes only when the test makes it look.
 */
export async function startSite(stack: Stack, { body = "", attributes = "", head = "", live = false } = {}) {
  const calls: { route: string; body: string }[] = [];
  const faults = new Map<string, "drop" | "hang">();

  const api = await serve(async (request, response) => {
    const { method, url = "", headers } = request;
    const call = { route: `${method} ${url.replace("/api/v1", "").split("?")[0]}`, body: await text(request) };
    if (!live && call.route.endsWith("/me/inbox/ticket")) return response.destroy();
    if (url.startsWith("/api/") && method !== "OPTIONS") calls.push(call);
    const fault = [...faults].find(([start]) => call.route.startsWith(start))?.[1];
    if (fault) return fault === "drop" && response.destroy();
    send(stack.url + url, { method, headers: { ...headers, host: new URL(stack.url).host } }, (answer) => {
      answer.pipe(response.writeHead(answer.statusCode ?? 502, answer.headers));
    })
      .on("error", () => response.destroy())
      .end(call.body);
  });

  const importLine = `importScripts("${api}/shirase-sw.js");`;
  const html = (content: string) =>
    `<!doctype html><html lang="en"><meta charset="utf-8"><title>Site</title>${head}${content}</html>`;
  const snippet = `<script src="${api}/shirase.js" data-key="${stack.keys.subscribe}" ${attributes} defer></script>`;
  const files = new Map([
    ["/home", { type: "text/html", content: html(`${snippet}<main><h1>Home</h1>${body}</main>`) }],
    ["/orders/7", { type: "text/html", content: html("<h1>Order 7</h1>") }],
    ["/bare", { type: "text/html", content: html("<h1>No snippet</h1>") }],
    ["/shirase-sw.js", { type: "text/javascript", content: importLine }],
  ]);
  const url = await serve((request, response) => {
    const file = files.get(request.url?.split("?")[0] ?? "");
    response.writeHead(file ? 200 : 404, {
      "content-type": file?.type ?? "text/plain",
      "content-security-policy": `default-src 'self'; script-src 'self' ${api}; connect-src 'self' ${api} ${stack.url.replace("http", "ws")}`,
    });
    response.end(file?.content);
  });

  const count = (route: string) => calls.filter((call) => call.route === route).length;
  const addScript = (path: string, content: string) => files.set(path, { type: "text/javascript", content });
  return { url, api, importLine, files, addScript, calls, count, faults };
}

export function userToken(stack: Stack, userId: string, expires: string | number = "1h") {
  return new SignJWT({ sub: userId })
    .setProtectedHeader({ alg: "HS256" })
    .setExpirationTime(expires)
    .sign(new TextEncoder().encode(stack.identitySecret));
}

export const inboxOf = async (stack: Stack, userId: string) => (await stack.api("GET", `/users/${userId}/inbox`)).body;

/** Resolves once the entry is in the user's inbox. */
export async function postEntry(stack: Stack, userId: string, title: string, fields = {}) {
  const unread = async () => (await inboxOf(stack, userId)).unread ?? 0;
  const before = await unread();
  await stack.api("POST", "/notify", { title, body: "Text", to: { userIds: [userId] }, inbox: true, ...fields });
  await expect.poll(unread, PATIENCE).toBe(before + 1);
}

export async function activeSubscriptions(stack: Stack, query = "") {
  return (await stack.api("GET", `/subscriptions?status=active&${query}`)).body.data;
}
