const WIDTH = 24;
/** Milliseconds between two drawings: in a terminal, and in a log, where each is a line. */
const [REDRAW, RELOG] = [100, 10_000];

export interface ProgressBar {
  /** `done` is from 0 to 1, where it is known. */
  draw(text: string, done?: number): void;
  /** Call it before printing anything else. */
  clear(): void;
}

export function progressBar(out: NodeJS.WriteStream = process.stderr): ProgressBar {
  let drawnAt = out.isTTY ? 0 : Date.now();
  return {
    draw(text, done) {
      if (Date.now() - drawnAt < (out.isTTY ? REDRAW : RELOG)) return;
      drawnAt = Date.now();
      const share = Math.min(done ?? 0, 1);
      const bar = `${"█".repeat(share * WIDTH).padEnd(WIDTH, "░")} ${String(Math.floor(share * 100)).padStart(3)}% `;
      const line = (done === undefined ? "" : bar) + text;
      out.write(out.isTTY ? `\r\x1b[K${line.slice(0, (out.columns || 80) - 1)}` : `${line}\n`);
    },
    clear() {
      if (out.isTTY) out.write("\r\x1b[K");
    },
  };
}
