import stringWidth from "string-width";

export type Cell = string | number | null | undefined;

// Control characters, line separators, and the marks that reverse the order of text.
const STEERING = /[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu;

const spelledOut = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;

/** One line that cannot steer a terminal. Anyone who subscribes can choose some of the text shown here. */
function plain(text: string): string {
  return text.replace(/\r?\n|\t/g, " ").replace(STEERING, spelledOut);
}

/** Progress, warnings and errors, on stderr. Each argument is one line. */
export function note(...lines: string[]): void {
  process.stderr.write(lines.map((line) => `${plain(line)}\n`).join(""));
}

/** Prints `value` as one line of JSON for `--json`, and otherwise the lines that `describe` makes of it. */
export function show<Value>(flags: { json?: boolean }, value: Value, describe: (value: Value) => string[]): void {
  process.stdout.write(
    (flags.json ? [JSON.stringify(value).replace(STEERING, spelledOut)] : describe(value).map(plain))
      .map((line) => `${line}\n`)
      .join(""),
  );
}

/** Rows as lines with their cells in columns. */
export function aligned(rows: Cell[][]): string[] {
  const cells = rows.map((row) =>
    row.map((cell) => {
      const text = plain(String(cell ?? "-"));
      return { text, width: stringWidth(text) };
    }),
  );
  const widths = (cells[0] ?? []).map((_, at) => cells.reduce((most, row) => Math.max(most, row[at]?.width ?? 0), 0));
  return cells.map((row) =>
    row
      .map(({ text, width }, at) => text + " ".repeat((widths[at] ?? width) - width))
      .join("  ")
      .trimEnd(),
  );
}

export function table<Row>(rows: Row[], columns: Record<string, (row: Row) => Cell>): string[] {
  const headings = Object.keys(columns).map((heading) => heading.toUpperCase());
  return aligned([headings, ...rows.map((row) => Object.values(columns).map((cell) => cell(row)))]);
}

export function time(iso: string | null): string | null {
  return iso && `${iso.slice(0, 10)} ${iso.slice(11, 19)}Z`;
}

export function counted(count: number, thing: string): string {
  return `${count.toLocaleString("en")} ${thing}${count === 1 ? "" : "s"}`;
}

/** For a column. JSON always has the whole text. */
export function clipped(text: string | null): string | null {
  return text?.replace(/^(.{39}).{2,}$/su, "$1…") ?? null;
}
