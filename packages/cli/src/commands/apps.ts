import type { ApiKey, App, Cap, CreatedKey, Page } from "@shirase/sdk";
import { type Command, Option } from "commander";
import { connect } from "../client.ts";
import { command, group } from "../command.ts";
import { findConnection, webUrl } from "../connection.ts";
import { delay, once, repeatable } from "../flags.ts";
import { LARGEST_PAGE } from "../listing.ts";
import { asMember, type MemberCall } from "../member.ts";
import { aligned, clipped, show, table } from "../output.ts";
import { utm } from "./experiment-flags.ts";
import { caps, describeCap } from "./restraint-flags.ts";

interface CreateFlags {
  json?: boolean;
  email: string;
  name: string;
  siteUrl: string;
  team?: string;
}

interface UpdateFlags {
  json?: boolean;
  name?: string;
  siteUrl?: string;
  timezone?: string;
  allowOrigin?: string[];
  anyOrigin?: boolean;
  cap?: Cap[];
  uncapped?: boolean;
  utm?: App["utm"] | "off";
  /** In milliseconds. */
  attributionWindow?: number;
}

const EMAIL = "your dashboard login; the password is asked for, or read from SHIRASE_PASSWORD";

export function appsCommand(): Command {
  const list = command("list", "Show the key's app or, with --email, all of yours", [
    "apps",
    "apps --email you@example.com",
  ])
    .option("--email <address>", EMAIL, once)
    .action(async (flags: { json?: boolean; email?: string }) => {
      const data = flags.email ? await asMember(serviceUrl(), flags.email, listApps) : [await connect().apps.current()];
      show(flags, { data, nextCursor: null }, () => describe(data));
    });

  const create = command("create", "Make an app, with a public and a full key", [
    "apps create --email you@example.com --name Shop --site-url https://shop.example.com",
  ])
    .requiredOption("--email <address>", EMAIL, once)
    .requiredOption("--name <name>", "required", once)
    .requiredOption("--site-url <url>", "the site that people subscribe on; required", once)
    .option("--team <id>", "default: the first team in which you may write", once)
    .action(runCreate);

  const update = command("update", "Change the key's app", ["apps update --allow-origin https://shop.example.com"])
    .option("--name <name>", "its name", once)
    .option("--site-url <url>", "the site that people subscribe on", once)
    .option("--timezone <zone>", "for people whose own zone is unknown", once)
    .option("--allow-origin <url>", "add to the origins that alone may use the public key; repeatable", repeatable)
    .addOption(new Option("--any-origin", "let every origin use the public key").conflicts("allowOrigin"))
    .option("--cap <rule>", "such as 3/1d or 1/6h:offers; repeatable, and replaces all frequency caps", caps)
    .addOption(new Option("--uncapped", "remove all frequency caps").conflicts("cap"))
    .option("--utm <source/medium>", "add UTM tags to links, such as shirase/push; or off", utm)
    .option("--attribution-window <time>", "for how long after a click a conversion counts, such as 1d", delay)
    .action(runUpdate);

  return group("apps", "List, make and change apps", [list, create, update]);
}

function serviceUrl(): string {
  const { url } = findConnection();
  if (!url) throw new Error("Set SHIRASE_URL to where Shirase is served.");
  return url;
}

async function listApps(call: MemberCall): Promise<App[]> {
  const apps: App[] = [];
  const query = new URLSearchParams({ limit: String(LARGEST_PAGE) });
  for (;;) {
    const { data, nextCursor } = await call<Page<App>>("GET", `/apps?${query}`);
    apps.push(...data);
    if (nextCursor === null) return apps;
    query.set("cursor", nextCursor);
  }
}

async function runCreate(flags: CreateFlags): Promise<void> {
  const input = { name: flags.name, siteUrl: webUrl(flags.siteUrl).href, teamId: flags.team };
  const created = await asMember(serviceUrl(), flags.email, async (call) => {
    const app = await call<App>("POST", "/apps", input);
    const { data } = await call<Page<ApiKey>>("GET", `/apps/${app.id}/keys`);
    const { key } = await call<CreatedKey>("POST", `/apps/${app.id}/keys`, { name: "Command line", scope: "full" });
    return { ...app, keys: { subscribe: data[0]?.hint, full: key } };
  });
  show(flags, created, ({ id, keys }) => [
    ...aligned([
      ["App", id],
      ["Public key", keys.subscribe],
      ["Full key", keys.full],
    ]),
    "",
    "The full key is shown only now. To work on this app, give it to `shirase login`.",
  ]);
}

async function runUpdate(flags: UpdateFlags): Promise<void> {
  const { name, siteUrl, timezone, allowOrigin, anyOrigin, cap, uncapped, utm: tags, attributionWindow } = flags;
  if (!(name || siteUrl || timezone || allowOrigin || anyOrigin || cap || uncapped || tags || attributionWindow)) {
    throw new Error("Name something to change. See: shirase apps update --help");
  }
  const { apps } = connect();
  const app = await apps.current();
  const origins = allowOrigin && [...new Set([...app.allowedOrigins, ...allowOrigin.map((url) => webUrl(url).origin)])];
  const change = {
    name,
    siteUrl: siteUrl && webUrl(siteUrl).href,
    timezone,
    allowedOrigins: anyOrigin ? [] : origins,
    caps: uncapped ? [] : cap,
    utm: tags === "off" ? null : tags,
    attributionWindow: attributionWindow && attributionWindow / 1000,
  };
  show(flags, await apps.update(app.id, change), (changed) => describe([changed]));
}

function describe(apps: App[]): string[] {
  if (apps.length === 0) return ["No apps."];
  return table(apps, {
    id: (app) => app.id,
    name: (app) => clipped(app.name),
    site: (app) => app.siteUrl,
    zone: (app) => app.timezone,
    "allowed origins": (app) => app.allowedOrigins.join(" ") || "any",
    caps: (app) => app.caps.map(describeCap).join(" ") || "none",
    utm: (app) => (app.utm ? `${app.utm.source}/${app.utm.medium}` : "off"),
  });
}
