import { type Content, hasLiquid, isAppLink, type Translation } from "@shirase/contract/content";
import { fieldError } from "@shirase/contract/errors";
import { isLink, LINK_RULE } from "@shirase/contract/fields";
import { LIMITS } from "@shirase/contract/limits";
import { LiquidError, Output, type Template, toValueSync } from "liquidjs";
import { counted } from "../audience/audience.ts";
import { FILTERS, isOverBudget, parseLiquid, Rendering, renderLink, renderNodes, TAGS, variablesOf } from "./liquid.ts";
import type { Scopes } from "./render.ts";

interface LiquidField {
  path: string;
  source: string;
  kind: "text" | "link" | "picture" | "appLink";
}

type Visit = (field: LiquidField) => string;

/** The content with each field that holds Liquid replaced by what `visit` gives. */
function mapLiquid(content: Content, visit: Visit): Content {
  function at<Text extends string | undefined>(path: string, source: Text, kind: LiquidField["kind"]): Text | string {
    return source !== undefined && hasLiquid(source) ? visit({ path, source, kind }) : source;
  }
  const language = (texts: Translation, path: string): Translation => ({
    title: at(`${path}title`, texts.title, "text"),
    body: at(`${path}body`, texts.body, "text"),
    url: at(`${path}url`, texts.url, "link"),
    image: at(`${path}image`, texts.image, "picture"),
    actions: texts.actions?.map((button, index) => ({
      ...button,
      title: at(`${path}actions.${index}.title`, button.title, "text"),
      url: at(`${path}actions.${index}.url`, button.url, "link"),
      icon: at(`${path}actions.${index}.icon`, button.icon, "picture"),
    })),
  });
  const { icon, badge, expo, locales } = content;
  return {
    ...content,
    ...language(content, ""),
    icon: at("icon", icon, "picture"),
    badge: at("badge", badge, "picture"),
    expo: expo && { ...expo, url: at("expo.url", expo.url, "appLink") },
    locales:
      locales &&
      Object.fromEntries(Object.entries(locales).map(([tag, texts]) => [tag, language(texts, `locales.${tag}.`)])),
  };
}

function liquidFields(content: Content): LiquidField[] {
  const fields: LiquidField[] = [];
  mapLiquid(content, (field) => {
    fields.push(field);
    return field.source;
  });
  return fields;
}

const isValidLink = ({ kind }: LiquidField, url: string): boolean => (kind === "appLink" ? isAppLink : isLink)(url);

/** The schema lets a link through if it holds Liquid, since only here is it known whether that is rendered. */
export function checkTypedLinks(content: Content, path: string): void {
  const bad = liquidFields(content).find((field) => field.kind !== "text" && !isValidLink(field, field.source));
  if (bad) throw fieldError("INVALID_URL", path + bad.path, `${LINK_RULE}. To use Liquid in it, give vars`);
}

function describeError(error: LiquidError): string {
  const [line, column] = error.token.getPosition();
  const cause = error.message
    .replace(/, line:\d+, col:\d+$/, "")
    .slice(0, 200)
    .toWellFormed();
  const place = `at line ${line}, column ${column}`;
  const [, tag] = /^tag "(.*)" not found/.exec(cause) ?? [];
  const [, filter] = /^undefined filter: (.*)/.exec(cause) ?? [];
  if (tag) return `has the tag "${tag}" ${place}, which is not allowed there. The tags are ${TAGS.join(", ")}`;
  if (filter) return `has the unknown filter "${filter}" ${place}. The filters are ${FILTERS.join(", ")}`;
  return `is not valid Liquid ${place}: ${cause}`;
}

/** As in `{{ item.link }}?from=push`. Its slashes would be percent-encoded, and nobody is there to see it fail. */
const EXTENDED_ADDRESS = /^\s*\{\{-?\s*(item|event)\.[^}]*\}\}[/?#&]/;

const readsOnlyVars = (nodes: Template[]): boolean => variablesOf(nodes).every(([scope]) => scope === "vars");

/** An output that reads nothing of the person fails for all or for none, as with a zone that does not exist. */
function checkSharedOutputs(nodes: Template[], rendering: Rendering): void {
  const filtered = nodes.filter((node) => node instanceof Output && node.value.filters.length > 0);
  try {
    for (const node of filtered) if (readsOnlyVars([node])) renderNodes([node], rendering);
  } catch (error) {
    // Here all languages share the budget that each person has for one.
    if (!isOverBudget(error)) throw error;
  }
}

function checkLink(field: LiquidField, nodes: Template[], vars: Scopes["vars"], path: string): void {
  const [start = ""] = field.source.split(/\{[{%]/, 1);
  // A digit completes a host, a port and a path alike.
  if (start.trim() && !isValidLink(field, `${start}1`)) throw fieldError("INVALID_URL", path, LINK_RULE);
  if (EXTENDED_ADDRESS.test(field.source)) {
    const problem = `must start with https:// or /, or be one output. To add to an address, write {{ … | append: "?a=1" }}`;
    throw fieldError("INVALID_URL", path, problem);
  }
  if (!vars || field.kind === "picture" || !readsOnlyVars(nodes)) return;
  const url = renderLink(field.source, new Rendering({ vars }));
  if (url && !isValidLink(field, url)) throw fieldError("INVALID_URL", path, `with these vars, ${LINK_RULE}`);
}

/**
 * Refuses Liquid that cannot be rendered, and links that would be wrong for everyone. Gives the least that the content
 * can come out as, which has to fit a push.
 */
export function checkLiquid(content: Content, vars: Scopes["vars"], path: string): Content {
  const lengths = new Map<string | undefined, number>();
  const rendering = vars && new Rendering({ vars });
  return mapLiquid(content, (field) => {
    const language = /^locales\.[^.]+/.exec(field.path)?.[0];
    const length = (lengths.get(language) ?? 0) + field.source.length;
    lengths.set(language, length);
    if (length > LIMITS.liquidLength) {
      const problem = `takes one language's Liquid past ${LIMITS.liquidLength} characters`;
      throw fieldError("PAYLOAD_TOO_LARGE", path + field.path, problem);
    }
    try {
      const nodes = parseLiquid(field.source);
      if (rendering) checkSharedOutputs(nodes, rendering);
      if (field.kind !== "text") checkLink(field, nodes, vars, path + field.path);
    } catch (error) {
      throw LiquidError.is(error) ? fieldError("INVALID_INPUT", path + field.path, describeError(error)) : error;
    }
    return field.kind === "text" ? "…" : "/";
  });
}

/** Whether the content may read that scope. It is cheaper than `namesRead`. */
export function mentions(content: Content, scope: "user" | "device"): boolean {
  return liquidFields(content).some(({ source }) => source.includes(scope));
}

/** The attributes of `scope` that the content reads in any language, or `"all"` if it computes a name. */
export function namesRead(content: Content, scope: "user" | "device"): string[] | "all" {
  const names = liquidFields(content)
    .filter(({ source }) => source.includes(scope))
    .flatMap(({ source }) => variablesOf(parseLiquid(source)))
    .flatMap(([root, name]) => (root === scope ? [name] : []));
  return names.every((name) => typeof name === "string") ? [...new Set(names)] : "all";
}

/** The variables that are output with no default, outside any condition that asks about them. */
function unguardedOutputs(nodes: Template[], guards: string[] = []): string[] {
  return nodes.flatMap((node) => {
    const names = (): string[] => variablesOf([{ ...node, arguments: node.arguments?.bind(node) }]).map(String);
    if (node.children) return unguardedOutputs(toValueSync(node.children(false, true)), [...guards, ...names()]);
    if (!(node instanceof Output) || node.value.filters.some(({ name }) => name === "default")) return [];
    return names().flatMap((name) => (guards.includes(name) ? [] : name.replaceAll(",", ".")));
  });
}

/** A warning for each variable that is empty where its value is missing. */
export function missingDefaults(content: Content, vars: Scopes["vars"]): string[] {
  const isMissing = (name: string): boolean => {
    const [scope, key = ""] = name.split(".");
    if (scope === "vars") return (vars?.[key] ?? null) === null;
    return !["digest", "event", "item"].includes(scope ?? "") && !["device.id", "device.timezone"].includes(name);
  };
  const missing = liquidFields(content).flatMap(({ path, source }) => {
    const nodes = parseLiquid(source);
    // What the text assigns itself is not among these.
    const read = variablesOf(nodes).map(([root]) => root);
    const names = unguardedOutputs(nodes).filter((name) => read.includes(name.split(".")[0]) && isMissing(name));
    return [...new Set(names)].map((name) => ({ name, path }));
  });
  return [...Map.groupBy(missing, ({ name }) => name)].map(([name, [first, ...others]]) => {
    const more = others.length > 0 ? ` and ${counted(others.length, "other field")}` : "";
    return `${name} has no default in ${first?.path}${more}, so it is empty wherever it is missing.`;
  });
}
