import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { importsOf, SOURCES } from "../support/sources.ts";

const CORE = "packages/core/src/";

/** Lowest first. Those on one line stand side by side, and none of them imports another. */
const LAYERS = [
  ["platform"],
  ["control"],
  ["apps"],
  ["audience"],
  ["content"],
  ["delivery/store"],
  ["delivery/accept", "delivery/plan", "delivery/send"],
  ["delivery/log"],
  ["delivery"],
  [
    "features/caps",
    "features/digests",
    "features/experiments",
    "features/expo",
    "features/feeds",
    "features/inbox",
    "features/journeys",
    "features/reminders",
    "features/replace-keys",
    "features/reports",
    "features/webhooks",
  ],
  ["lifecycle"],
  ["plugins.ts"],
];

const localImports = (file: string) =>
  importsOf(file).flatMap((name) => (name.startsWith(".") ? join(dirname(file), name) : []));

function layerOf(file: string): { folder: string; level: number } {
  const path = `${file.slice(CORE.length)}/`;
  const folder = LAYERS.flat().find((name) => path.startsWith(`${name}/`));
  if (!folder) throw new Error(`${file} is in no layer`);
  return { folder, level: LAYERS.findIndex((layer) => layer.includes(folder)) };
}

/** One circle for each edge that closes one. */
function circlesIn(edges: Map<string, string[]>): string[] {
  const [circles, done] = [[], new Set<string>()];
  function visit(node: string, path: string[]) {
    if (path.includes(node)) return void circles.push([...path.slice(path.indexOf(node)), node].join(" → "));
    if (done.has(node)) return;
    for (const next of edges.get(node) ?? []) visit(next, [...path, node]);
    done.add(node);
  }
  for (const node of edges.keys()) visit(node, []);
  return circles;
}

const core = SOURCES.filter((file) => file.startsWith(CORE));

test("a circle is found", () => {
  const edges = new Map([
    ["a", ["b"]],
    ["b", ["c", "d"]],
    ["c", ["b"]],
  ]);
  expect(circlesIn(edges)).toEqual(["b → c → b"]);
});

test("each of core's folders imports only from the layers below it, types included", () => {
  const upward = core.flatMap((file) =>
    localImports(file).flatMap((imported) => {
      const [from, to] = [layerOf(file), layerOf(imported)];
      return from.folder === to.folder || to.level < from.level ? [] : `${file} imports ${imported}`;
    }),
  );
  expect(core.length).toBeGreaterThan(100);
  expect(upward).toEqual([]);
});

test("no files or folders of core import one another in a circle", () => {
  expect(circlesIn(new Map(core.map((file) => [file, localImports(file)])))).toEqual([]);
  const folders = new Map<string, string[]>();
  for (const file of core) {
    const others = localImports(file)
      .map(dirname)
      .filter((folder) => folder !== dirname(file));
    folders.set(dirname(file), [...new Set([...(folders.get(dirname(file)) ?? []), ...others])]);
  }
  expect(circlesIn(folders)).toEqual([]);
});
