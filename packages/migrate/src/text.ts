import { Gunzip } from "fflate";

/** A browser's `File` is one. It is read more than once. */
export interface InputFile {
  size: number;
  stream(): ReadableStream<Uint8Array>;
}

/** In characters. A user with the most reminders that there can be fits, and so does the request that carries it. */
export const LONGEST_ROW = 1_200_000;

/** Gzip can grow a thousandfold, so it is fed little at a time. */
const SLICE_BYTES = 16_384;

async function* slices(file: InputFile, onRead?: (bytes: number) => void): AsyncGenerator<Uint8Array> {
  const reader = file.stream().getReader();
  try {
    for (let read = 0, next = await reader.read(); !next.done; next = await reader.read()) {
      for (let at = 0; at < next.value.length; at += SLICE_BYTES) yield next.value.subarray(at, at + SLICE_BYTES);
      read += next.value.length;
      onRead?.(read);
    }
  } finally {
    await reader.cancel().catch(() => {});
  }
}

/** Not `DecompressionStream`, which in Node 20 reads thousands of chunks ahead. */
async function* unzipped(chunks: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
  const out: Uint8Array[] = [];
  const gunzip = new Gunzip((data) => out.push(data));
  function inflate(chunk: Uint8Array, last: boolean): Uint8Array[] {
    try {
      gunzip.push(chunk, last);
    } catch (cause) {
      throw new Error("The gzip file is damaged or cut off. Download it again.", { cause });
    }
    return out.splice(0);
  }

  let zipped: boolean | undefined;
  for await (const chunk of chunks) {
    // Gzip's first byte is a control character, with which no text begins.
    zipped ??= chunk[0] === 0x1f;
    yield* zipped ? inflate(chunk, false) : [chunk];
  }
  if (zipped) yield* inflate(new Uint8Array(), true);
}

export async function* readText(file: InputFile, onRead?: (bytes: number) => void): AsyncGenerator<string> {
  const decoder = new TextDecoder("utf-8", { fatal: true });
  function decode(bytes?: Uint8Array): string {
    try {
      return decoder.decode(bytes, { stream: bytes !== undefined });
    } catch (cause) {
      throw new Error('The file is not UTF-8 text. Unpack a zip file, and save a spreadsheet as "CSV UTF-8".', {
        cause,
      });
    }
  }
  for await (const bytes of unzipped(slices(file, onRead))) yield decode(bytes);
  yield decode();
}

export function tooLong(line: number): Error {
  const limit = LONGEST_ROW.toLocaleString("en");
  return new Error(
    `The row at line ${line} is over ${limit} characters long. Look there for a quote that is not closed.`,
  );
}
