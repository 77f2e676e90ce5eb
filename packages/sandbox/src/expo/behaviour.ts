import { randomUUID } from "node:crypto";

export interface ExpoMessage {
  to: string;
  [field: string]: unknown;
}

/** How the service treats one token. Any token is welcome, and by default belongs to one project and works. */
export interface ExpoDevice {
  project?: string;
  /** Expo's name for an error, such as DeviceNotRegistered. */
  ticketError?: string;
  receiptError?: string;
}

export interface ExpoBehaviour {
  devices: Map<string, ExpoDevice>;
  /** The messages that got an `ok` ticket. */
  accepted: ExpoMessage[];
  /** Set it to turn push security on. */
  accessToken?: string;
  /** How long a receipt takes to appear. */
  receiptDelayMs: number;
  handle(request: Request): Promise<Response>;
}

const MAX_MESSAGES = 100;
const MAX_RECEIPTS = 1000;
const MAX_PER_SECOND = 600;
const MAX_BYTES = 4096;

function refuse(status: number, code: string, message: string, details?: object): Response {
  return Response.json({ errors: [{ code, message, details }] }, { status });
}

function failure(token: string, error: string): object {
  return { status: "error", message: `Could not deliver to "${token}"`, details: { error, expoPushToken: token } };
}

/** Expo's push API as its documentation describes it, on standard requests and responses so that it runs anywhere. */
export function createExpoBehaviour(now: () => number, onMessage?: (message: ExpoMessage) => void): ExpoBehaviour {
  const receipts = new Map<string, { token: string; sentAt: number }>();
  let recent: number[] = [];

  function ticketFor(message: ExpoMessage): object {
    const tooBig = Buffer.byteLength(JSON.stringify([message.title, message.body, message.data])) > MAX_BYTES;
    const error = tooBig ? "MessageTooBig" : behaviour.devices.get(message.to)?.ticketError;
    if (error) return failure(message.to, error);
    const id = randomUUID();
    receipts.set(id, { token: message.to, sentAt: now() });
    behaviour.accepted.push(message);
    onMessage?.(message);
    return { status: "ok", id };
  }

  function send(messages: ExpoMessage[]): Response {
    if (messages.length > MAX_MESSAGES) return refuse(400, "PUSH_TOO_MANY_NOTIFICATIONS", "Send at most 100 at once");
    const projects: Record<string, string[]> = {};
    for (const { to } of messages) {
      const project = behaviour.devices.get(to)?.project ?? "@local/app";
      projects[project] = [...(projects[project] ?? []), to];
    }
    if (Object.keys(projects).length > 1)
      return refuse(400, "PUSH_TOO_MANY_EXPERIENCE_IDS", "One request is for one project", projects);

    recent = recent.filter((at) => at > now() - 1000);
    if (recent.length + messages.length > MAX_PER_SECOND) return refuse(429, "TOO_MANY_REQUESTS", "Over 600 a second");
    recent.push(...messages.map(() => now()));
    return Response.json({ data: messages.map(ticketFor) });
  }

  function getReceipts(ids: string[]): Response {
    if (ids.length > MAX_RECEIPTS) return refuse(400, "PUSH_TOO_MANY_RECEIPTS", "Ask for at most 1,000 at once");
    const ready = ids.flatMap((id) => {
      const receipt = receipts.get(id);
      if (!receipt || now() - receipt.sentAt < behaviour.receiptDelayMs) return [];
      const error = behaviour.devices.get(receipt.token)?.receiptError;
      return [[id, error ? failure(receipt.token, error) : { status: "ok" }]];
    });
    return Response.json({ data: Object.fromEntries(ready) });
  }

  const behaviour: ExpoBehaviour = {
    devices: new Map(),
    accepted: [],
    receiptDelayMs: 0,
    async handle(request) {
      if (behaviour.accessToken && request.headers.get("Authorization") !== `Bearer ${behaviour.accessToken}`) {
        return refuse(401, "UNAUTHORIZED", "This project needs its access token");
      }
      const { pathname } = new URL(request.url);
      if (pathname === "/--/api/v2/push/send") return send([(await request.json()) as ExpoMessage].flat());
      if (pathname === "/--/api/v2/push/getReceipts")
        return getReceipts(((await request.json()) as { ids: string[] }).ids);
      return refuse(404, "NOT_FOUND", "No such route");
    },
  };
  return behaviour;
}
