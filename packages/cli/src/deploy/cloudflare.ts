import { setTimeout as sleep } from "node:timers/promises";
import { note } from "../output.ts";
import { insist } from "./insist.ts";
import type { Wrangler } from "./wrangler.ts";

/** One account, through Cloudflare's REST API. Wrangler lists most things only as tables drawn for people. */
export interface Cloudflare {
  accountId: string;
  call<Result>(method: string, path: string, body?: object): Promise<Result>;
  /** Undefined if Cloudflare answers with one of the `absent` codes. Any other failure is thrown. */
  find<Result>(path: string, absent: number[]): Promise<Result | undefined>;
  list<Item>(path: string): Promise<Item[]>;
}

interface Envelope<Result> {
  success: boolean;
  result: Result;
  errors?: { code: number; message: string }[];
  result_info?: { per_page?: number; total_pages?: number };
}

type Send = <Result>(method: string, path: string, body?: object) => Promise<Envelope<Result>>;

class Refusal extends Error {
  codes: number[] = [];
}

const PAGE_SIZE = 50;
const NOT_LOGGED_IN =
  "You are not logged in to Cloudflare. Set CLOUDFLARE_API_TOKEN, or run this in a terminal to log in with a browser.";

export async function connect(wrangler: Wrangler, account: string | undefined): Promise<Cloudflare> {
  const send = await openSession(wrangler);
  const accountId = account || process.env.CLOUDFLARE_ACCOUNT_ID || (await chooseAccount(send));
  if (!/^[0-9a-f]{32}$/.test(accountId)) {
    throw new Error(
      `"${accountId}" is not an account's id, which has 32 hexadecimal digits. \`wrangler whoami\` lists them.`,
    );
  }
  const call = async <Result>(method: string, path: string, body?: object): Promise<Result> =>
    (await send<Result>(method, `/accounts/${accountId}${path}`, body)).result;
  return {
    accountId,
    call,
    list: (path) => listAll(send, `/accounts/${accountId}${path}`),
    find: <Result>(path: string, absent: number[]) =>
      call<Result>("GET", path).catch((error: unknown) => {
        if (error instanceof Refusal && error.codes.some((code) => absent.includes(code))) return undefined;
        throw error;
      }),
  };
}

async function credentials(wrangler: Wrangler): Promise<Record<string, string>> {
  const given = process.env.CLOUDFLARE_API_TOKEN;
  if (given) return { Authorization: `Bearer ${given}` };
  const said = await wrangler.run(["auth", "token", "--json"]).catch((error: Error) => {
    throw error.message.includes("Not logged in") ? new Error(NOT_LOGGED_IN) : error;
  });
  // A notice, such as one about a proxy, may come first.
  const { token, key, email } = JSON.parse(said.slice(said.indexOf("{"))) as Record<"token" | "key" | "email", string>;
  return token ? { Authorization: `Bearer ${token}` } : { "X-Auth-Key": key, "X-Auth-Email": email };
}

async function openSession(wrangler: Wrangler): Promise<Send> {
  const base = process.env.CLOUDFLARE_API_BASE_URL || "https://api.cloudflare.com/client/v4";
  let headers = await credentials(wrangler).catch(async (error: Error) => {
    if (error.message !== NOT_LOGGED_IN || !process.stdin.isTTY) throw error;
    await wrangler.logIn();
    return credentials(wrangler);
  });

  return async <Result>(method: string, path: string, body?: object) => {
    const request = (): Promise<Response> =>
      fetch(`${base}${path}`, {
        method,
        headers: { ...headers, "Content-Type": "application/json" },
        body: JSON.stringify(body),
        signal: AbortSignal.timeout(60_000),
      }).catch((error: Error) => {
        throw new Error(`Cloudflare's API did not answer: ${((error.cause ?? error) as Error).message}`);
      });
    let response = await request();
    if (response.status === 429) {
      // Hundreds of databases can use up the API's allowance, which comes back within five minutes.
      const seconds = Math.min(Number(response.headers.get("Retry-After")) || 300, 300);
      note(`Cloudflare's API asks for a pause of ${seconds} s`);
      await sleep(seconds * 1000);
      response = await request();
    }
    if (response.status === 401 || response.status === 403) {
      // A browser login's token lasts an hour, and Wrangler renews it.
      headers = await credentials(wrangler);
      response = await request();
    }
    const answer = (await response.json().catch(() => ({}))) as Envelope<Result>;
    if (answer.success) return answer;
    const errors = answer.errors ?? [];
    const why = errors.map(({ message, code }) => `${message} [code: ${code}]`).join("; ") || `HTTP ${response.status}`;
    throw Object.assign(new Refusal(`Cloudflare refused ${method} ${path}: ${why}`), {
      codes: errors.map(({ code }) => code),
    });
  };
}

async function listAll<Item>(send: Send, path: string): Promise<Item[]> {
  const items: Item[] = [];
  for (let page = 1; ; page++) {
    const { result, result_info: info } = await send<Item[] | null>(
      "GET",
      `${path}?per_page=${PAGE_SIZE}&page=${page}`,
    );
    items.push(...(result ?? []));
    // Not every list tells its number of pages, nor heeds the size that is asked for.
    const last = info?.total_pages ? page >= info.total_pages : (result?.length ?? 0) < (info?.per_page || PAGE_SIZE);
    if (last) return items;
  }
}

async function chooseAccount(send: Send): Promise<string> {
  const accounts = await listAll<{ id: string; name: string }>(send, "/accounts");
  const [first, second] = accounts;
  if (!first) throw new Error("These credentials list no Cloudflare account. Name yours with --account.");
  if (!second) return first.id;
  note(...accounts.map(({ id, name }, at) => `${at + 1}. ${name} (${id})`));
  const numbered = (answer: string): string | undefined => accounts[Number(answer) - 1]?.id;
  const check = (answer: string): string | undefined => (numbered(answer) ? undefined : "Give a number from the list.");
  return numbered(
    await insist("text", "Which account?", "Give the id of one of these accounts with --account.", check),
  ) as string;
}
