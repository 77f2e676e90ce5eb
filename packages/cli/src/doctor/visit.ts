export interface Visit {
  /** After any redirects that were followed. */
  url: string;
  /** 0 where no answer came. */
  status: number;
  /** What happened, to follow the URL in a sentence. */
  said: string;
  headers: Headers;
  type: string;
  text: string;
}

const TIMEOUT_MS = 10_000;
const MOST_BYTES = 5_000_000;

/** Fetches as a visitor's browser would, with no key unless `init` has one. It never rejects. */
export async function visit(url: string | URL, init: RequestInit = {}): Promise<Visit> {
  try {
    const response = await fetch(url, { ...init, signal: AbortSignal.timeout(TIMEOUT_MS) });
    const chunks: Uint8Array[] = [];
    let bytes = 0;
    for await (const chunk of response.body ?? []) {
      chunks.push(chunk);
      bytes += chunk.length;
      if (bytes > MOST_BYTES) break;
    }
    const { status, headers } = response;
    const location = headers.get("location");
    return {
      url: response.url,
      status,
      said: location ? `redirects to ${location}` : `answers HTTP ${status}`,
      headers,
      type: headers.get("content-type")?.split(";")[0]?.trim().toLowerCase() || "no type",
      text: new TextDecoder().decode(Buffer.concat(chunks)),
    };
  } catch (error) {
    const { message, cause } = error as Error & { cause?: Error };
    const said = `could not be reached (${cause?.message || message})`;
    return { url: String(url), status: 0, said, headers: new Headers(), type: "no type", text: "" };
  }
}

export function jsonOf<Shape>({ text }: Visit): Partial<Shape> | undefined {
  try {
    return JSON.parse(text) ?? undefined;
  } catch {
    return undefined;
  }
}

export function isScript({ type }: Visit): boolean {
  return /^(text|application)\/(x-)?(java|ecma)script$/.test(type);
}
