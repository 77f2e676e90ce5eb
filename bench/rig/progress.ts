const { stderr } = process;
/** Where a line cannot be redrawn, as in a log file. */
const LOG_EVERY = 10_000;

let loggedAt = Date.now();

/** Says what is going on, until the next line replaces it. */
export function progress(text: string): void {
  if (stderr.isTTY) {
    stderr.write(`\r\x1b[K  … ${text.slice(0, (stderr.columns || 80) - 5)}`);
  } else if (Date.now() - loggedAt >= LOG_EVERY) {
    loggedAt = Date.now();
    stderr.write(`  … ${text}\n`);
  }
}

export function say(line: string): void {
  if (stderr.isTTY) stderr.write("\r\x1b[K");
  console.log(line);
}
