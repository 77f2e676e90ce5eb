import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, onTestFinished, test } from "vitest";
import { ROOT } from "../../../scripts/build/parts.ts";
import { shirase } from "../../../tests/support/cli.ts";
import { createProgram } from "./program.ts";

function scratch() {
  const folder = mkdtempSync(join(tmpdir(), "shirase-cli-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return folder;
}

test("--help loads no package but commander, and under 200 kB of its own", async () => {
  // V8's coverage report names every script that was loaded.
  const folder = scratch();
  expect((await shirase(["--help"], { env: { NODE_V8_COVERAGE: folder } })).code).toBe(0);
  const files = readdirSync(folder)
    .flatMap((name) => JSON.parse(readFileSync(join(folder, name), "utf8")).result)
    .flatMap(({ url }) => (url.startsWith("file:") ? fileURLToPath(url) : []));
  const own = files.filter((file) => !file.includes(join("node_modules", "commander")));
  expect(own.length).toBeGreaterThan(0);
  expect(own.filter((file) => !file.includes(join("dist", "cli")))).toEqual([]);
  expect(own.reduce((bytes, file) => bytes + statSync(file).size, 0)).toBeLessThan(200_000);
});

test("every command's help has examples, and they use only flags that it has", () => {
  const seen = [];
  function visit(command, path) {
    let help = "";
    command.configureOutput({ writeOut: (text) => (help += text) }).outputHelp();
    const [usage, examples = ""] = help.split("\nExamples:\n");
    expect(examples.slice(0, 10), path.join(" ")).toBe("  shirase ");
    seen.push(path.join(" "));
    for (const member of command.commands) visit(member, [...path, member.name()]);
    if (command.commands.length > 0) return;
    for (const [flag] of examples.matchAll(/(?<= )--[a-z-]+/g)) expect(usage, path.join(" ")).toContain(` ${flag}`);
  }
  visit(createProgram({ root: ROOT }), []);
  expect(seen).toEqual(expect.arrayContaining(["dev", "send", "doctor", "keys create", "dead-letters replay"]));
});

test.each([
  ["sned", "Did you mean send?"],
  ["keys revok key_1", "keys has no command 'revok'"],
  ["stats", "Run `shirase login`, or set SHIRASE_URL and SHIRASE_API_KEY"],
  ["status --wait", "needs a notification's id"],
  ["status --limit ten", "Give a whole number"],
  ["trace", "either --user or --device"],
  ["dead-letters replay", "either the ids"],
  ["login", "Give --url"],
  ["login --url ftp://127.0.0.1", "not a web address"],
  ["\x1b[2J", "unknown command '\\u001b[2J'"],
])("%j fails on stderr, and says why", async (line, message) => {
  expect(await shirase(line.split(" "))).toEqual({ code: 1, stdout: "", stderr: expect.stringContaining(message) });
});

test("in the checkout it runs as an npm script", () => {
  const { version } = JSON.parse(readFileSync("package.json", "utf8"));
  const printed = execFileSync("npm", ["run", "-s", "shirase", "--", "--version"], { encoding: "utf8", cwd: "docs" });
  expect(printed).toBe(`${version}\n`);
});
