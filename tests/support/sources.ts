import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";

const PATHS = ["*/src/*.ts", "*/src/*.tsx", ":!*.test.*", ":!*/simulation/*"];

/** Every workspace's source files, without their tests. */
export const SOURCES = execFileSync("git", ["ls-files", "--cached", "--others", "--exclude-standard", ...PATHS], {
  encoding: "utf8",
})
  .split("\n")
  .filter((file) => existsSync(file));

export const importsOf = (file: string) =>
  [...readFileSync(file, "utf8").matchAll(/(?:from |import\(?\s?)"([^"]+)"/g)].map(([, name]) => name);
