import { ShiraseError } from "./error.ts";

export interface ClientOptions {
  /** Default: the environment variable SHIRASE_API_KEY. */
  apiKey?: string | undefined;
  /** Where Shirase is served, such as https://push.example.com. Default: SHIRASE_URL. */
  url?: string | undefined;
  /** Milliseconds for each attempt. Default: 30,000. */
  timeout?: number | undefined;
  /** Further attempts after the first. Default: 3. */
  maxRetries?: number | undefined;
  /** Default: the global one. */
  fetch?: ((url: string, init: RequestInit) => Promise<Response>) | undefined;
}

export type Config = { [Name in keyof ClientOptions]-?: NonNullable<ClientOptions[Name]> };

function fromEnvironment(name: string): string | undefined {
  return (globalThis as { process?: { env: Record<string, string | undefined> } }).process?.env[name];
}

function refuse(message: string): never {
  throw new ShiraseError("INVALID_CONFIG", message);
}

export function readConfig(options: ClientOptions): Config {
  if (typeof options !== "object") refuse('The options must be an object: new Shirase({ apiKey: "sk_…" }).');
  const apiKey = (options.apiKey ?? fromEnvironment("SHIRASE_API_KEY"))?.trim();
  if (!apiKey) {
    refuse(
      'There is no API key. Set SHIRASE_API_KEY, or pass one: new Shirase({ apiKey: "sk_…" }). The dashboard makes keys.',
    );
  }
  if (!/^[\x21-\x7e]+$/.test(apiKey))
    refuse("The API key holds a space or a character that no key has. Copy it again.");

  const url = (options.url ?? fromEnvironment("SHIRASE_URL"))?.trim() ?? "";
  if (!/^https?:\/\//i.test(url) || !URL.canParse(url)) {
    const fault = url ? "The URL must begin with https:// or http:// and name a host" : "There is no URL";
    refuse(`${fault}. Set SHIRASE_URL, or pass one: new Shirase({ url: "https://push.example.com" }).`);
  }

  const { timeout = 30_000, maxRetries = 3 } = options;
  if (!(timeout > 0 && timeout < 2 ** 31)) refuse("timeout must be milliseconds, above 0 and below 2 ** 31.");
  if (!(Number.isInteger(maxRetries) && maxRetries >= 0)) refuse("maxRetries must be a whole number, 0 or more.");
  return { apiKey, url: new URL(url).origin, timeout, maxRetries, fetch: options.fetch ?? fetch };
}
