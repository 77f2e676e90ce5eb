import { Buffer } from "node:buffer";
import { createECDH, createHash } from "node:crypto";
import ece from "http_ece";

/** A status, a fuller answer, or a function that answers as it likes, such as by throwing or waiting. */
export type Reply =
  | number
  | { status: number; headers?: Record<string, string>; body?: string }
  | ((request: PushRequest) => Reply | Promise<Reply>);

export interface PushRequest {
  url: string;
  at: number;
  headers: Headers;
  init: RequestInit;
  /** Set once it has been answered. */
  status?: number;
}

export const APPLE = "https://web.push.apple.com/{}";

/** Answers as a request that ran into its timeout does, without the wait. */
export const TIMEOUT: Reply = () => {
  throw new DOMException("No answer in time", "TimeoutError");
};

/** Never answers, so that the product's own timeout has to end the request. */
export const HANG: Reply = ({ init }) =>
  new Promise((_, reject) => init.signal.addEventListener("abort", () => reject(init.signal.reason)));

// Making a key pair is slow, and nothing depends on devices having different ones. Keys are the same on every
// run, because the stored databases hold them.
const ecdh = createECDH("prime256v1");
ecdh.setPrivateKey(Buffer.alloc(32, 7));

export type VirtualDevice = ReturnType<ReturnType<typeof createPushService>["device"]>;

/** Stands in for every push service behind the injected `fetch`. Its devices decrypt with http_ece. */
export function createPushService(now: () => number) {
  const requests: PushRequest[] = [];
  const routes = new Map<string, (request: PushRequest) => Reply>();
  let [inFlight, serial] = [0, 0];

  const service = {
    requests,
    mostInFlight: 0,
    /** The reply of devices that have none of their own, and of unknown URLs. */
    reply: 201 as Reply,

    device(endpoint = "https://fcm.googleapis.com/fcm/send/{}") {
      const url = endpoint.replace("{}", `device-${++serial}`);
      const auth = createHash("md5").update(String(serial)).digest("base64url");
      const own: PushRequest[] = [];
      const script: Reply[] = [];
      let always: Reply | undefined;
      routes.set(url, (request) => {
        own.push(request);
        return script.shift() ?? always ?? service.reply;
      });
      const decrypt = ({ init }: PushRequest) =>
        ece
          .decrypt(Buffer.from(init.body as Uint8Array), { version: "aes128gcm", privateKey: ecdh, authSecret: auth })
          .toString();
      return {
        /** Its subscription's id, once it is registered. */
        id: "",
        endpoint: url,
        subscription: { endpoint: url, p256dh: ecdh.getPublicKey().toString("base64url"), auth },
        requests: own,
        decrypt,
        /** The next replies, in order. */
        answer: (...replies: Reply[]) => void script.push(...replies),
        answerAlways(reply: Reply | undefined) {
          always = reply;
        },
        /** The JSON of each push that the service accepted. */
        received: () => own.filter(({ status }) => status === 201).map((request) => JSON.parse(decrypt(request))),
        titles() {
          return this.received().map(({ notification }) => notification.title);
        },
      };
    },

    async fetch(url: string, init: RequestInit): Promise<Response> {
      const request: PushRequest = { url, at: now(), headers: new Headers(init.headers), init };
      requests.push(request);
      service.mostInFlight = Math.max(service.mostInFlight, ++inFlight);
      try {
        let reply = routes.get(url)?.(request) ?? service.reply;
        while (typeof reply === "function") reply = await reply(request);
        const { status, headers, body } = typeof reply === "number" ? { status: reply } : reply;
        request.status = status;
        return new Response(body ?? null, { status, headers });
      } finally {
        inFlight--;
      }
    },
  };
  return service;
}
