import type { ErrorAnswer, Shirase, VapidPublicKey } from "@shirase/sdk";
import { DomUtils, parseDocument } from "htmlparser2";
import { type Check, fault, ok, warning } from "./check.ts";
import { isScript, jsonOf, visit } from "./visit.ts";

export interface SiteOptions {
  /** Shirase's origin. */
  service: string;
  /** With a key that works. */
  client?: Shirase;
  publicKey?: string;
  worker?: string;
}

type Attributes = Record<string, string | undefined>;

/** Reads the page as it is served, so it does not see what the page's own scripts add. */
export async function checkSite(site: URL, options: SiteOptions): Promise<Check[]> {
  const page = await visit(site);
  if (page.status !== 200) {
    const fix = "Name a page that opens without a login: shirase doctor https://example.com/page";
    return [fault("site", `${site} ${page.said}.`, fix)];
  }
  const url = new URL(page.url);
  const document = parseDocument(page.text);
  const tags = (name: string): Attributes[] => DomUtils.getElementsByTagName(name, document).map((tag) => tag.attribs);
  const base = URL.parse(tags("base")[0]?.href ?? "", url.href) ?? url;
  const resolve = (link: string | undefined): URL | null => (link ? URL.parse(link, base.href) : null);

  const snippet = tags("script").find(({ src }) => resolve(src)?.pathname.endsWith("/shirase.js"));
  const manifest = tags("link").find(({ rel = "" }) => /(^|\s)manifest(\s|$)/i.test(rel));
  const key = options.publicKey ?? snippet?.["data-key"]?.trim();
  const worker = options.worker ?? snippet?.["data-worker"];
  const ownWorker = worker === undefined && snippet?.["data-own-worker-scope"] !== undefined;

  return [
    checkSecure(url),
    checkSnippet(snippet && resolve(snippet["data-url"] ?? snippet.src), key, options.service),
    ...(key ? await checkKey(key, url.origin, options) : []),
    ownWorker
      ? warning("worker file", "The site registers a worker of its own.", "Name its path with --worker to check it.")
      : await checkWorker(URL.parse(worker ?? "/shirase-sw.js", url.href), url.origin, options.service),
    await checkManifest(resolve(manifest?.href)),
  ];
}

function checkSecure({ protocol, hostname, href }: URL): Check {
  return protocol === "https:" || /^(127(\.\d+){3}|\[::1\]|(.+\.)?localhost)$/.test(hostname)
    ? ok("site", `${href} answers.`)
    : fault("site", `${href} is not on https, so browsers offer it no push.`, "Serve the site over https.");
}

function checkSnippet(source: URL | null | undefined, key: string | undefined, service: string): Check {
  const tag = `<script src="${service}/shirase.js" data-key="pk_…" defer></script>`;
  if (!source) {
    if (key) return ok("snippet", "The page has no script tag for Shirase, so the key of --public-key is checked.");
    const fix = `Add ${tag}. If the site bundles @shirase/browser, give --public-key.`;
    return warning("snippet", "The page has no script tag for Shirase, so its key and origin were not checked.", fix);
  }
  if (source.origin !== service) return fault("snippet", `It talks to ${source.origin}, not ${service}.`, `Use ${tag}`);
  return key ? ok("snippet", "The script tag is on the page.") : fault("snippet", "It has no data-key.", `Use ${tag}`);
}

/** Makes the first request that the snippet would. */
async function checkKey(key: string, origin: string, { service, client }: SiteOptions): Promise<Check[]> {
  const fix = "Put the app's public key in data-key. `shirase keys` lists it.";
  if (key.startsWith("sk_")) {
    const detail = "The page holds a secret key, with which any visitor can send.";
    return [fault("public key", detail, `Revoke it now with \`shirase keys revoke\`. ${fix}`)];
  }
  if (!/^pk_[\w-]+$/.test(key)) return [fault("public key", `${JSON.stringify(key)} is not a public key.`, fix)];

  const ask = async (headers: object): Promise<Partial<VapidPublicKey & ErrorAnswer>> => {
    const init = { headers: { authorization: `Bearer ${key}`, ...headers } };
    const answer = await visit(`${service}/api/v1/vapid-public-key`, init);
    return jsonOf<VapidPublicKey & ErrorAnswer>(answer) ?? { error: `${service} ${answer.said}.` };
  };
  const [plain, fromSite, own] = await Promise.all([ask({}), ask({ origin }), client?.vapidKeys.publicKey()]);
  if (!plain.publicKey) return [fault("public key", `It is refused: ${plain.error}`, fix)];
  return [
    own && own.publicKey !== plain.publicKey
      ? fault("public key", "It is another app's, so this app's sends do not reach the site's visitors.", fix)
      : ok("public key", "It works."),
    fromSite.publicKey
      ? ok("origin", `${origin} may use the key.`)
      : fault("origin", `${fromSite.error}`, `Run: shirase apps update --allow-origin ${origin}`),
  ];
}

async function checkWorker(url: URL | null, origin: string, service: string): Promise<Check> {
  const name = "worker file";
  if (url?.origin !== origin) {
    return fault(name, "A service worker must be on the site's own origin.", "Give data-worker a path on the site.");
  }
  const script = `${service}/shirase-sw.js`;
  const fix = `Serve this line at ${url.pathname}, as text/javascript and with no redirect: importScripts("${script}");`;
  // A browser refuses a worker behind a redirect (Service Workers, "Update").
  const file = await visit(url, { redirect: "manual", headers: { "service-worker": "script" } });
  if (file.status !== 200) return fault(name, `${url} ${file.said}.`, fix);
  if (!isScript(file)) return fault(name, `${url} is served as ${file.type}.`, fix);
  if (file.text.includes(script)) return ok(name, `${url} imports Shirase's worker.`);
  const [other] = /https?:\/\/[^\s"'`]{1,200}\/shirase-sw\.js/.exec(file.text) ?? [];
  if (other) return fault(name, `${url} imports ${other}.`, fix);
  // Every bundle of Shirase's worker names this field of a push.
  if (file.text.includes("web_push")) return ok(name, `${url} seems to bundle Shirase's worker.`);
  return fault(name, `${url} does not import Shirase's worker.`, fix);
}

async function checkManifest(url: URL | null): Promise<Check> {
  const missing = (detail: string, fix: string): Check =>
    warning("manifest", `${detail} iOS gives push only to a web app on the Home Screen.`, fix);
  const content = '{"name": "Your site", "display": "standalone"}';
  if (!url) {
    return missing(
      "The page links no manifest.",
      `Add <link rel="manifest" href="/manifest.json">, holding ${content}`,
    );
  }
  const file = await visit(url);
  const manifest = jsonOf<{ display: unknown }>(file);
  if (file.status !== 200) return missing(`${url} ${file.said}.`, `Serve ${content} there.`);
  if (!manifest) return missing(`${url} is not JSON.`, `Serve ${content} there.`);
  return /^\s*(standalone|fullscreen)\s*$/i.test(String(manifest.display))
    ? ok("manifest", "On iOS the site can be added to the Home Screen, and get push there.")
    : missing(`${url} opens the site in a browser tab.`, 'Set "display": "standalone" in it.');
}
