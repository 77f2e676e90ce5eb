import { Context, filters, Liquid, LiquidError, type Template, tags, toValue } from "liquidjs";
import { cutToGraphemes } from "./graphemes.ts";

/** None of these loops or reads a file, so rendering takes no longer than the text is long. */
export const TAGS: string[] = ["if", "unless", "case", "assign", "comment", "#", "raw"];
export const FILTERS: string[] = [
  ...["default", "upcase", "downcase", "capitalize", "strip", "lstrip", "rstrip", "strip_newlines"],
  ...["truncate", "truncatewords", "append", "prepend", "replace", "replace_first", "remove", "remove_first"],
  ...["slice", "split", "join", "first", "last", "size", "array_to_sentence_string", "date", "url_encode"],
  ...["plus", "minus", "times", "divided_by", "modulo", "round", "ceil", "floor", "abs", "at_least", "at_most"],
];

/** The characters that filters and outputs may handle for one person. A time limit does nothing on Workers. */
const BUDGET = 200_000;
/** A date in a named zone takes about as long as this many characters. */
const DATE_COST = 10_000;
/** Parsed texts are kept for the isolate's life, up to this many characters of source. */
const CACHED_CHARACTERS = 200_000;

type Filter = (this: { context: Context }, value: unknown, ...rest: unknown[]) => unknown;

/** One person's texts, which share a budget. */
export class Rendering extends Context {
  /** While a link is rendered, the values of its outputs. */
  linkOutputs: string[] | undefined;

  constructor(scope: object) {
    super(scope, engine.options, { sync: true }, { liquid: engine });
  }

  /** Liquid gives every object a `size`, which would stand in for a missing attribute of that name. */
  override readProperty(...[holder, key]: Parameters<Context["readProperty"]>): unknown {
    const isRecord = typeof holder === "object" && holder !== null && !Array.isArray(holder);
    return key === "size" && isRecord && !Object.hasOwn(holder, key) ? undefined : super.readProperty(holder, key);
  }
}

function textOf(value: unknown): string {
  const plain: unknown = toValue(value);
  if (Array.isArray(plain)) return plain.map(textOf).join("");
  return plain === undefined || typeof plain === "object" ? "" : String(plain).toWellFormed();
}

function output(this: { context: Rendering }, value: unknown): string {
  const text = textOf(value);
  const { memoryLimit, linkOutputs } = this.context;
  memoryLimit.use(text.length);
  linkOutputs?.push(text);
  return linkOutputs ? encodeURIComponent(text) : text;
}

const OWN_FILTERS: Record<string, Filter> = {
  /** The library's own would cut an emoji in half. */
  truncate(value, length = 50, ending = "...") {
    const [text, end] = [textOf(value), textOf(ending)];
    this.context.memoryLimit.use(text.length + end.length);
    return cutToGraphemes(text, Number(length)) === text
      ? text
      : cutToGraphemes(text, Number(length) - end.length) + end;
  },
  date(...values) {
    this.context.memoryLimit.use(DATE_COST);
    return (filters.date as Filter).apply(this, values);
  },
};

const urlEncode: Filter = function (value) {
  const text = encodeURIComponent(textOf(value));
  this.context.memoryLimit.use(text.length);
  return text;
};

function createEngine(): Liquid {
  const liquid = new Liquid({ strictFilters: true, memoryLimit: BUDGET, outputEscape: output, locale: "en-US" });
  for (const name of Object.keys(tags)) if (!TAGS.includes(name)) delete liquid.tags[name];
  for (const name of Object.keys(filters)) if (!FILTERS.includes(name)) liquid.unregisterFilter(name);
  for (const [name, filter] of Object.entries(OWN_FILTERS)) liquid.registerFilter(name, filter);
  // As the last filter of an output in a link, it must not be followed by a second encoding.
  liquid.registerFilter("url_encode", { raw: true, handler: urlEncode });
  return liquid;
}

const engine = createEngine();
const parsed = new Map<string, Template[]>();
let cachedCharacters = 0;

/** Throws a `LiquidError`, which has the place. */
export function parseLiquid(source: string): Template[] {
  const known = parsed.get(source);
  if (known) return known;
  const nodes = engine.parse(source);
  cachedCharacters += source.length;
  if (cachedCharacters > CACHED_CHARACTERS) {
    parsed.clear();
    cachedCharacters = source.length;
  }
  parsed.set(source, nodes);
  return nodes;
}

export function isOverBudget(error: unknown): boolean {
  return LiquidError.is(error) && /limit exceeded/.test(error.message);
}

export function renderNodes(nodes: Template[], rendering: Rendering): string {
  return String(engine.renderSync(nodes, rendering));
}

export function renderText(source: string, rendering: Rendering): string {
  return renderNodes(parseLiquid(source), rendering).trim().toWellFormed();
}

/** Each output is percent-encoded, unless one is the whole link. */
export function renderLink(source: string, rendering: Rendering): string {
  const outputs: string[] = [];
  rendering.linkOutputs = outputs;
  const link = renderText(source, rendering);
  rendering.linkOutputs = undefined;
  return outputs.find((text) => encodeURIComponent(text) === link)?.trim() ?? link;
}

/** The variables that a text reads, each as its path. A computed part of a path is a list. */
export function variablesOf(nodes: Template[]): unknown[][] {
  return engine.globalVariableSegmentsSync(nodes, { partials: false });
}
