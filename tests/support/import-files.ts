import { readFileSync } from "node:fs";
import { readEntries } from "../../packages/migrate/src/rows.ts";
import { surveyFile } from "../../packages/migrate/src/survey.ts";

export const RUNS = { seed: 8030, numRuns: 150 };
export const URL_A = "https://fcm.googleapis.com/fcm/send/a";
export const HEADER = "endpoint,p256dh,auth";

function fileOf(content: string | Uint8Array, chunkSize = 65_536) {
  const bytes = Buffer.from(content);
  function* chunks() {
    for (let at = 0; at < bytes.length; at += chunkSize) yield bytes.subarray(at, at + chunkSize);
  }
  return { size: bytes.length, stream: () => ReadableStream.from(chunks()) };
}

export async function read(content, options = {}, chunkSize = undefined) {
  const entries = [];
  for await (const entry of readEntries(fileOf(content, chunkSize), options)) entries.push(entry);
  return entries;
}

export const survey = (content, options = {}) => surveyFile(fileOf(content), options, () => {});
export const outcomes = (entries) => entries.map(({ row, kind, reason }) => row ?? `${kind}: ${reason}`);
export const sample = (name: string) =>
  readFileSync(new URL(`../../packages/migrate/samples/${name}`, import.meta.url), "utf8");
