const LOWER_BOUNDS = ["minimum", "exclusiveMinimum", "minLength", "minItems", "minProperties"];
const UPPER_BOUNDS = ["maximum", "exclusiveMaximum", "maxLength", "maxItems", "maxProperties"];

const bodyOf = (message) => message?.content?.["application/json"].schema;
const valuesOf = (schema) => schema.enum ?? ("const" in schema ? [schema.const] : undefined);
const includesType = (wide, narrow) =>
  !wide.type || wide.type === narrow.type || (wide.type === "number" && narrow.type === "integer");
const fewest = (lists: string[][]) => lists.toSorted((a, b) => a.length - b.length)[0];

function resolve(document, node) {
  if (!node?.$ref) return node;
  const [, ...path] = node.$ref.split("/");
  return path.reduce((inner, key) => inner[key], document);
}

/** A schema as a list of alternatives, each with one type or none. */
function alternatives(document, given) {
  const { anyOf, oneOf, ...schema } = resolve(document, given);
  const options = anyOf ?? oneOf;
  if (options) return options.flatMap((option) => alternatives(document, { ...schema, ...resolve(document, option) }));
  return [schema.type].flat().map((type) => (type === "null" ? { type } : { ...schema, type }));
}

/** Each way in which a program written against the `released` OpenAPI document could fail against `current`. */
export function breakingChanges(released, current): string[] {
  function input(before, now, at: string): string[] {
    if (!now) return [`${at} is no longer accepted`];
    if (now === true) return [];
    return alternatives(released, before).flatMap((old) => {
      const candidates = alternatives(current, now).filter((each) => includesType(each, old));
      const found = fewest(candidates.map((each) => narrowings(old, each, at)));
      return found ?? [`${at} no longer accepts ${old.type ?? "any JSON"}`];
    });
  }

  function narrowings(old, now, at: string): string[] {
    const tightened = [
      ...LOWER_BOUNDS.filter((key) => now[key] > (old[key] ?? -Infinity)),
      ...UPPER_BOUNDS.filter((key) => now[key] < (old[key] ?? Infinity)),
      ...["pattern", "format"].filter((key) => now[key] && now[key] !== old[key]),
      ...(valuesOf(now) && !valuesOf(old) ? ["enum"] : []),
    ];
    const required = (now.required ?? []).filter((name) => !old.required?.includes(name));
    return [
      ...tightened.map((key) => `${at} has a stricter ${key}`),
      ...required.map((name) => `${at}.${name} is now required`),
      ...("default" in old && old.default !== now.default ? [`${at} has another default`] : []),
      ...lostValues(old, now, at),
      ...inParts(old, now, at, input),
    ];
  }

  /** A response may gain fields, and a list of codes may gain values. */
  function output(before, now, at: string): string[] {
    if (!now) return [`${at} is no longer returned`];
    return alternatives(current, now).flatMap((each) => {
      const candidates = alternatives(released, before).filter((old) => includesType(old, each));
      const found = fewest(candidates.map((old) => losses(old, each, at)));
      return found ?? [`${at} can now be ${each.type ?? "any JSON"}`];
    });
  }

  function losses(old, now, at: string): string[] {
    const optional = (old.required ?? []).filter((name) => now.properties?.[name] && !now.required?.includes(name));
    return [
      ...optional.map((name) => `${at}.${name} can now be missing`),
      ...(old.format && old.format !== now.format ? [`${at} has another format`] : []),
      ...lostValues(old, now, at),
      ...inParts(old, now, at, output),
    ];
  }

  function parameters(before, now, at: string): string[] {
    const sameAs = (one) => (other) => one.in === other.in && one.name === other.name;
    const required = now.filter((each) => each.required && !before.find(sameAs(each))?.required);
    return [
      ...before.flatMap((old) => input(old.schema, now.find(sameAs(old))?.schema, `${at} ${old.in}.${old.name}`)),
      ...required.map((each) => `${at} ${each.in}.${each.name} is now required`),
    ];
  }

  function operation(old, now): string[] {
    const at = old.operationId;
    if (!now) return [`${at} is gone`];
    const kept = (needs) => now.security.some((each) => JSON.stringify(each) === JSON.stringify(needs));
    const sameCallers = now.security.length === 0 || (old.security.length > 0 && old.security.every(kept));
    return [
      ...(now.operationId === at ? [] : [`${at} has another operationId`]),
      ...(sameCallers ? [] : [`${at} needs other credentials`]),
      ...parameters(old.parameters, now.parameters, at),
      ...(now.requestBody?.required && !old.requestBody?.required ? [`${at} body is now required`] : []),
      ...(old.requestBody ? input(bodyOf(old.requestBody), bodyOf(now.requestBody), `${at} body`) : []),
      ...Object.entries(old.responses).flatMap(([status, response]) => {
        if (!now.responses[status]) return [`${at} no longer responds with ${status}`];
        const before = bodyOf(resolve(released, response));
        return before ? output(before, bodyOf(resolve(current, now.responses[status])), `${at} ${status}`) : [];
      }),
    ];
  }

  const eventOf = (document) => bodyOf(document.webhooks.event.post.requestBody);
  return [
    ...Object.entries(released.paths).flatMap(([path, methods]) =>
      Object.entries(methods).flatMap(([method, old]) => operation(old, current.paths[path]?.[method])),
    ),
    ...output(eventOf(released), eventOf(current), "webhook event"),
  ];
}

function lostValues(old, now, at: string): string[] {
  const lost = (valuesOf(old) ?? []).filter((value) => valuesOf(now)?.includes(value) === false);
  return lost.map((value) => `${at} has lost the value ${value}`);
}

function inParts(old, now, at: string, compare): string[] {
  return [
    ...Object.entries(old.properties ?? {}).flatMap(([name, field]) =>
      compare(field, now.properties?.[name], `${at}.${name}`),
    ),
    ...["items", "propertyNames", "additionalProperties"].flatMap((key) =>
      old[key] ? compare(old[key], now[key] ?? {}, `${at}.*`) : [],
    ),
  ];
}
