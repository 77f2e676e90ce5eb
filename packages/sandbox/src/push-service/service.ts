import { randomUUID } from "node:crypto";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import { buffer } from "node:stream/consumers";
import { WebSocketServer } from "ws";
import { LOOPBACK, listen } from "../loopback.ts";
import { createFirefoxHub, type FirefoxHub } from "./firefox-protocol.ts";
import { type Refusal, refusalFor, refuse } from "./rules.ts";
import { type Answer, createVirtualDevice, type DeviceControl, type VirtualDevice } from "./virtual-device.ts";

export interface PushService {
  /** The origin of every endpoint. */
  url: string;
  /** For Firefox's `dom.push.serverURL`. */
  webSocketUrl: string;
  /** Subscribes a device under a VAPID key. The same id gives the same endpoint and keys, also after a restart. */
  addDevice(vapidPublicKey: string, id?: string): VirtualDevice;
  firefox: FirefoxHub;
  stop(): Promise<void>;
}

const DEVICE_PATH = /^\/devices\/([\w-]+)\/([\w-]{87})$/;
const FIREFOX_PATH = /^\/firefox\/([\w-]+)$/;
const UNKNOWN = asAnswer(refuse(404, "BadPath", "No such subscription"));
const GONE = asAnswer(refuse(410, "Unregistered", "The subscription has ended"));

export async function startPushService(options: { port?: number } = {}): Promise<PushService> {
  // Node would close an idle connection after 5 s, and a push sent at that moment would fail for no fault of the sender.
  const server = createServer({ keepAliveTimeout: 0 });
  const url = `http://${LOOPBACK}:${await listen(server, options.port ?? 0)}`;
  const devices = new Map<string, DeviceControl>();
  const firefox = createFirefoxHub((id) => `${url}/firefox/${id}`);

  function deviceAt(id: string, vapidKey: string): DeviceControl {
    const endpoint = `${url}/devices/${id}/${vapidKey}`;
    const control = devices.get(endpoint) ?? createVirtualDevice(id, endpoint);
    devices.set(endpoint, control);
    return control;
  }

  async function answerFor(request: IncomingMessage): Promise<Answer> {
    const push = { headers: request.headers, body: await buffer(request) };
    const [, deviceId, vapidKey] = DEVICE_PATH.exec(request.url ?? "") ?? [];
    const control = deviceId && vapidKey ? deviceAt(deviceId, vapidKey) : undefined;
    if (control && request.method === "GET") {
      return json(200, { subscription: control.device.subscription, messages: control.device.messages });
    }
    if (request.method !== "POST") return control ? asAnswer(refuse(405, "MethodNotAllowed", "Use POST")) : UNKNOWN;

    if (control && vapidKey) {
      control.device.requests.push({ ...push, receivedAt: Date.now() });
      const refusal = await refusalFor(push, url, vapidKey);
      return refusal ? asAnswer(refusal) : (control.nextAnswer() ?? asAnswer(control.receive(push)));
    }
    const channel = firefox.channels.get(FIREFOX_PATH.exec(request.url ?? "")?.[1] ?? "");
    if (!channel) return UNKNOWN;
    if (channel.gone) return GONE;
    return asAnswer((await refusalFor(push, url, channel.vapidKey)) ?? channel.receive(push));
  }

  server.on("request", (request, response) => {
    answerFor(request).then(
      (answer) => respond(response, answer),
      () => response.destroy(),
    );
  });
  const sockets = new WebSocketServer({ server }).on("connection", firefox.connect);

  return {
    url,
    webSocketUrl: `${url.replace("http", "ws")}/`,
    addDevice: (vapidPublicKey, id = randomUUID()) => deviceAt(id, vapidPublicKey).device,
    firefox,
    async stop() {
      for (const socket of sockets.clients) socket.terminate();
      const closed = new Promise((resolve) => server.close(resolve));
      server.closeAllConnections();
      await closed;
    },
  };
}

function asAnswer(refusal: Refusal | undefined): Answer {
  if (!refusal) return { status: 201, headers: { Location: `/messages/${randomUUID()}` } };
  return json(refusal.status, { reason: refusal.reason, message: refusal.message });
}

function json(status: number, body: object): Answer {
  return { status, headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
}

function respond(response: ServerResponse, answer: Answer): void {
  if (answer === "reset") response.destroy();
  else if (answer !== "hang") response.writeHead(answer.status, answer.headers).end(answer.body);
}
