import { randomUUID } from "node:crypto";
import type { WebSocket } from "ws";
import type { Push } from "./rules.ts";

/** One subscription of a connected browser. */
export interface Channel {
  endpoint: string;
  vapidKey: string;
  /** Once true, pushes are answered 410. Set it to drop a subscription behind the browser's back. */
  gone: boolean;
  /** Firefox's verdict on each push: 100 delivered, 101 not decrypted, 302 the service worker's promise rejected. */
  acks: number[];
  receive(push: Push): undefined;
}

export interface FirefoxHub {
  /** By the id in their endpoints. */
  channels: Map<string, Channel>;
  connect(socket: WebSocket): void;
  /** Loses every browser's registration, on which Firefox fires `pushsubscriptionchange`. */
  forgetBrowsers(): void;
}

interface Browser {
  socket: WebSocket;
  channels: Map<string, Channel>;
  /** Frames not yet acknowledged, by version. */
  waiting: Map<string, { frame: object; topic: string | undefined; expiresAt: number }>;
}

interface Frame {
  messageType?: string;
  uaid?: string;
  channelID?: string;
  key?: string;
  code?: number;
  version?: string;
  updates?: { channelID: string; version: string; code: number }[];
}

/** The server's side of the WebSocket protocol between Firefox and Mozilla's push service. */
export function createFirefoxHub(endpointFor: (id: string) => string): FirefoxHub {
  const browsers = new Map<string, Browser>();
  const channels = new Map<string, Channel>();
  const channelOfVersion = new Map<string, Channel>();

  function hello(socket: WebSocket, claimed = ""): Browser {
    const uaid = browsers.has(claimed) ? claimed : randomUUID().replaceAll("-", "");
    const browser = browsers.get(uaid) ?? { socket, channels: new Map(), waiting: new Map() };
    browser.socket = socket;
    browsers.set(uaid, browser);
    send(socket, { messageType: "hello", status: 200, uaid, use_webpush: true, broadcasts: {} });
    for (const [version, { frame, expiresAt }] of browser.waiting) {
      if (expiresAt > Date.now()) send(socket, frame);
      else browser.waiting.delete(version);
    }
    return browser;
  }

  function register(browser: Browser, channelID: string, key = ""): Channel {
    const id = randomUUID();
    const channel: Channel = {
      endpoint: endpointFor(id),
      vapidKey: Buffer.from(key, "base64url").toString("base64url"),
      gone: false,
      acks: [],
      receive: (push) => void channelOfVersion.set(forward(browser, channelID, push), channel),
    };
    channels.set(id, channel);
    browser.channels.set(channelID, channel);
    return channel;
  }

  function handle(browser: Browser, { messageType, channelID = "", ...frame }: Frame): void {
    const known = browser.channels.get(channelID);
    if (messageType === "register") {
      // Firefox may ask twice for one channel.
      const { endpoint } = known ?? register(browser, channelID, frame.key);
      send(browser.socket, { messageType, status: 200, channelID, pushEndpoint: endpoint });
    } else if (messageType === "unregister") {
      if (known) known.gone = true;
      send(browser.socket, { messageType, status: 200, channelID });
    } else if (messageType === "ack" || messageType === "nack") {
      for (const { version = "", code = 0 } of frame.updates ?? [frame]) {
        browser.waiting.delete(version);
        channelOfVersion.get(version)?.acks.push(code);
      }
    } else if (messageType === undefined) {
      send(browser.socket, {});
    }
  }

  return {
    channels,
    connect(socket) {
      let browser: Browser | undefined;
      socket.on("error", () => socket.terminate());
      socket.on("message", (data) => {
        try {
          const frame = JSON.parse(data.toString()) as Frame;
          if (frame.messageType === "hello") browser = hello(socket, frame.uaid);
          else if (browser) handle(browser, frame);
        } catch {
          socket.close(1007, "Not a frame of the push protocol");
        }
      });
    },
    forgetBrowsers() {
      for (const channel of channels.values()) channel.gone = true;
      for (const { socket } of browsers.values()) socket.terminate();
      browsers.clear();
    },
  };
}

/** Returns the version under which Firefox will acknowledge the push. */
function forward(browser: Browser, channelID: string, { headers, body }: Push): string {
  const version = randomUUID();
  const content = body.length ? { data: body.toString("base64url"), headers: { encoding: "aes128gcm" } } : {};
  const frame = { messageType: "notification", channelID, version, ...content };
  const topic = headers.topic && `${channelID} ${headers.topic}`;
  for (const [older, waiting] of browser.waiting) if (topic && waiting.topic === topic) browser.waiting.delete(older);
  browser.waiting.set(version, { frame, topic, expiresAt: Date.now() + Number(headers.ttl) * 1000 });
  send(browser.socket, frame);
  return version;
}

function send(socket: WebSocket, frame: object): void {
  if (socket.readyState === socket.OPEN) socket.send(JSON.stringify(frame));
}
