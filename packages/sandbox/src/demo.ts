import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import { text } from "node:stream/consumers";
import { SignJWT } from "jose";
import { MANIFEST, page, SCRIPT, STYLES } from "./demo/page.ts";
import { LOOPBACK, listen } from "./loopback.ts";

export interface DemoOptions {
  /** Shirase's origin. */
  url: string;
  keys: { subscribe: string; notify: string };
  identitySecret: string;
  port?: number;
}

export interface DemoSite {
  url: string;
  stop(): Promise<void>;
}

type Answer = { status?: number; type?: string; headers?: Record<string, string>; body?: string };

/** A real site would check a password and keep a session. Here a name is enough. */
function userOf({ headers }: IncomingMessage): string | null {
  return new URLSearchParams(headers.cookie?.replaceAll("; ", "&")).get("demo_user") || null;
}

function logIn(name: string): Answer {
  const cookie = `demo_user=${encodeURIComponent(name)}; Path=/; HttpOnly; SameSite=Lax`;
  return { status: 303, headers: { location: "/", "set-cookie": cookie } };
}

function signUserToken(userId: string, identitySecret: string): Promise<string> {
  return new SignJWT({ sub: userId })
    .setProtectedHeader({ alg: "HS256" })
    .setExpirationTime("1h")
    .sign(new TextEncoder().encode(identitySecret));
}

const SHIPPED = {
  title: "Your order has shipped",
  body: "Order 7 is on its way.",
  locales: { ja: { title: "ご注文の商品を発送しました", body: "注文番号7の商品を配送中です。" } },
  url: "/orders/7",
  category: "orders",
};

const INVITATION = {
  title: "Mika invites you to lunch",
  body: "Friday at noon, at the usual place.",
  category: "invitations",
  actions: [
    { action: "accept", title: "Accept" },
    { action: "decline", title: "Decline" },
  ],
  push: false,
};

async function notify({ url, keys }: DemoOptions, userId: string | null, content: object): Promise<Answer> {
  const response = await fetch(`${url}/api/v1/notify`, {
    method: "POST",
    headers: { authorization: `Bearer ${keys.notify}`, "content-type": "application/json" },
    body: JSON.stringify({ ...content, ...(userId && { to: { userIds: [userId] }, inbox: true }) }),
  });
  return { status: response.status, type: "application/json", body: await response.text() };
}

async function answer(options: DemoOptions, request: IncomingMessage): Promise<Answer> {
  const { host = "", origin = `http://${host}` } = request.headers;
  // This server signs tokens and sends for whoever asks, so no other site may reach it through the browser.
  if (!/^(127\.0\.0\.1|localhost):\d+$/.test(host) || origin !== `http://${host}`) return { status: 403 };
  const user = userOf(request);
  const path = request.url?.split("?")[0];

  switch (`${request.method} ${path}`) {
    case "GET /":
    case "GET /orders/7":
      return { type: "text/html", body: page(options.url, options.keys.subscribe, user, path !== "/") };
    case "GET /shirase-sw.js":
      return { type: "text/javascript", body: `importScripts("${options.url}/shirase-sw.js");\n` };
    case "GET /manifest.json":
      return { type: "application/manifest+json", body: MANIFEST };
    case "GET /app.js":
      return { type: "text/javascript", body: SCRIPT };
    case "GET /app.css":
      return { type: "text/css", body: STYLES };
    case "GET /token":
      return user ? { body: await signUserToken(user, options.identitySecret) } : { status: 401 };
    case "POST /login":
      return logIn(new URLSearchParams(await text(request)).get("name")?.trim() ?? "");
    case "POST /logout":
      return logIn("");
    case "POST /notify":
      return notify(options, user, SHIPPED);
    case "POST /invite":
      return user ? notify(options, user, INVITATION) : { status: 401 };
    default:
      return { status: 404, body: "Not found" };
  }
}

/** A customer's site in miniature. It has its own origin and knows Shirase only through the snippet and the API. */
export async function startDemoSite(options: DemoOptions): Promise<DemoSite> {
  const { url } = options;
  const policy = `default-src 'none'; manifest-src 'self'; script-src 'self' ${url}; connect-src 'self' ${url} ${url.replace("http", "ws")}; worker-src 'self'; style-src 'self'; img-src 'self' data:; form-action 'self'; base-uri 'none'; frame-ancestors 'none'`;

  async function serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const failed = (error: Error): Answer => ({ status: 502, body: error.message });
    const { status = 200, type = "text/plain", headers, body } = await answer(options, request).catch(failed);
    response.writeHead(status, {
      "content-type": `${type}; charset=utf-8`,
      "content-security-policy": policy,
      "cache-control": "no-store",
      ...headers,
    });
    response.end(body);
  }

  const server = createServer(serve);
  const port = await listen(server, options.port ?? 0);
  return {
    url: `http://${LOOPBACK}:${port}`,
    async stop() {
      server.close().closeAllConnections();
      await once(server, "close");
    },
  };
}
