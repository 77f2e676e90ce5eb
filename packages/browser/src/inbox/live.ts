import type { InboxTicket } from "@shirase/contract/inbox";
import { CLOSE_CODES, PING, PONG } from "@shirase/contract/inbox-socket";
import type { Page } from "../page.ts";
import { sleep } from "../sleep.ts";

/** Under the minute after which proxies commonly drop a silent connection. */
const HEARTBEAT = 30_000;
const LONGEST_RETRY_DELAY = 300_000;
/** A phone freezes a tab in the background, lock and all. This long the holder has to show that it is awake. */
const ROLL_CALL = 3000;

/** Between the inboxes of one user, in this tab and in others. */
type Word = "changed" | "ended" | "anyone?" | "here";

/** Gives the code that the socket closed with, or nothing if it fell silent or was let go. */
function holdSocket(url: string, signal: AbortSignal, onChange: () => void): Promise<number | undefined> {
  return new Promise((resolve) => {
    const socket = new WebSocket(url);
    let heard = false;
    const end = (code?: number): void => {
      clearInterval(timer);
      socket.close();
      resolve(code);
    };
    const timer = setInterval(() => {
      if (heard) socket.send(PING);
      else end();
      heard = false;
    }, HEARTBEAT);
    // Opening counts as a change, for whatever came while there was no socket.
    socket.onopen = socket.onmessage = ({ data }: Partial<MessageEvent>): void => {
      heard = true;
      if (data !== PONG) onChange();
    };
    socket.onclose = ({ code }): void => end(code);
    signal.addEventListener("abort", () => end());
  });
}

/**
 * Calls `onChange` whenever the user's inbox may have changed, until `signal`. Whoever has the lock holds the socket
 * and tells the others.
 */
async function follow(page: Page, userId: string, signal: AbortSignal, onChange: () => void): Promise<void> {
  const name = `shirase inbox ${page.site?.key} ${userId}`;
  const channel = new BroadcastChannel(name);
  let turn = new AbortController();
  let holding = false;
  let answered = false;
  let worked = false;
  let failures = 0;

  function hear(word: Word): void {
    if (word === "anyone?") holding && channel.postMessage("here");
    else if (word === "here") answered = true;
    else onChange();
    if (word === "ended") turn.abort();
  }

  function tell(word: Word): void {
    channel.postMessage(word);
    hear(word);
  }

  async function connect(until: AbortSignal): Promise<void> {
    const { url } = await page.request<InboxTicket>("POST", "/inbox/ticket");
    if (until.aborted) return;
    const startedAt = Date.now();
    const code = await holdSocket(url, until, () => {
      worked = true;
      tell("changed");
    });
    if (code === CLOSE_CODES.ended || code === CLOSE_CODES.displaced) tell("ended");
    if (code === CLOSE_CODES.expired || Date.now() - startedAt > 2 * HEARTBEAT) failures = 0;
  }

  async function takeTurns(steal = false): Promise<void> {
    turn.abort();
    const mine = new AbortController();
    turn = mine;
    const hold = async (): Promise<void> => {
      holding = true;
      await connect(mine.signal).catch(() => {});
      holding = false;
    };
    // The request rejects when the lock is stolen. An insecure page has no locks, and each of its tabs a socket.
    const options = steal ? { steal } : { signal: mine.signal };
    await (navigator.locks?.request(name, options, hold) ?? hold()).catch(() => {});
    if (mine.signal.aborted) return;
    mine.abort();
    const waiting = new AbortController();
    turn = waiting;
    await sleep(Math.min(500 * 2 ** failures++, LONGEST_RETRY_DELAY) * (0.5 + Math.random()));
    // Where sockets have never worked, a page that nobody looks at stops trying.
    if (!waiting.signal.aborted && (worked || !document.hidden)) takeTurns();
  }

  async function wake(): Promise<void> {
    if (document.hidden || holding) return;
    answered = false;
    channel.postMessage("anyone?");
    takeTurns();
    const asking = turn;
    await sleep(ROLL_CALL);
    if (!(answered || holding || asking.signal.aborted)) takeTurns(true);
  }

  channel.onmessage = ({ data }): void => hear(data);
  for (const event of ["online", "visibilitychange"]) addEventListener(event, wake, { signal });
  // A page with a socket or a lock cannot be kept for the Back button.
  addEventListener("pagehide", () => turn.abort(), { signal });
  signal.addEventListener("abort", () => {
    turn.abort();
    channel.close();
  });
  await (document.hidden ? takeTurns() : wake());
}

/** Follows whoever is logged in. */
export function listen(page: Page, life: AbortSignal, onChange: () => void): void {
  let login: AbortController | undefined;
  const start = async (): Promise<void> => {
    login?.abort();
    login = new AbortController();
    const { signal } = login;
    // A token that comes at a later try is announced as a new login.
    const token = await page.session?.token().catch(() => {});
    if (!token || signal.aborted) return;
    // It only names a lock, so its bytes need not be decoded.
    const { sub } = JSON.parse(atob(`${token.split(".")[1]}`.replaceAll("-", "+").replaceAll("_", "/")));
    await follow(page, sub, signal, onChange);
  };
  page.events.addEventListener("user", start, { signal: life });
  life.addEventListener("abort", () => login?.abort());
  start();
}
