const segmenter = new Intl.Segmenter("en", { granularity: "grapheme" });
const encoder = new TextEncoder();

function cutWhere(text: string, room: number, sizeOf: (grapheme: string) => number): string {
  let used = 0;
  for (const { segment, index } of segmenter.segment(text)) {
    used += sizeOf(segment);
    if (used > room) return text.slice(0, index);
  }
  return text;
}

export function cutToGraphemes(text: string, count: number): string {
  return text.length <= count ? text : cutWhere(text, count, () => 1);
}

/** What the text takes inside a JSON string. */
export function jsonBytes(text: string): number {
  return encoder.encode(JSON.stringify(text)).length - 2;
}

const ELLIPSIS = "…";

/** The text's first whole graphemes and an ellipsis, in at most `room` bytes of JSON. */
export function cutToBytes(text: string, room: number): string {
  if (jsonBytes(text) <= room) return text;
  const kept = cutWhere(text, room - jsonBytes(ELLIPSIS), jsonBytes);
  return kept && kept + ELLIPSIS;
}
