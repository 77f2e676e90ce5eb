import type { App } from "@shirase/contract/apps";
import { LIMITS } from "@shirase/contract/limits";
import type { Stats } from "@shirase/contract/stats";
import type { VapidKey } from "@shirase/contract/vapid-keys";
import type { Api } from "./api.ts";
import { listVapidKeys, openDestination } from "./destination.ts";
import type { Kind, Row } from "./own-format.ts";
import type { Position } from "./records.ts";
import { type ImportReport, newReport, noteRow, type RejectedRow, reject } from "./report.ts";
import { type Entry, type ReadOptions, readEntries } from "./rows.ts";
import { isActive, type Survey, surveyFile } from "./survey.ts";
import { type InputFile, LONGEST_ROW } from "./text.ts";

export interface Progress {
  step: "reading" | "checking" | "importing";
  /** Of this step, from 0 to 1. */
  done: number;
  rows: number;
}

export interface ImportOptions extends ReadOptions {
  dryRun?: boolean;
  /** Imports what fits the plan and rejects the rest, where otherwise nothing would be imported. */
  upToLimit?: boolean;
  signal?: AbortSignal;
  onProgress?(progress: Progress): void;
  /** Called for each, in the file's order. The report keeps only the first ones. */
  onRejected?(row: RejectedRow): void;
}

type Sendable = Extract<Entry, { row: Row }>;

const KINDS: Kind[] = ["vapidKey", "segment", "template", "user", "subscription", "journey", "feed", "schedule"];

const REPEATED = "repeated: its last row counts, or one that is unsubscribed";

/** `repeated` holds a device's row that another overrules. It is checked, and never stored. */
type BatchEntry = Entry & { repeated?: Row };

/** The file's entries, in runs that each fit one request. */
async function* batchesOf(file: InputFile, survey: Survey, options: ImportOptions): AsyncGenerator<BatchEntry[]> {
  let batch: BatchEntry[] = [];
  let [index, size] = [0, 0];
  for await (const read of readEntries(file, options)) {
    let entry: BatchEntry = read;
    const length = "row" in entry ? JSON.stringify(entry.row).length : 0;
    const overruled = survey.overruled[index++];
    if (length > LONGEST_ROW) {
      entry = { ...entry, kind: "rejected", reason: "The row is too long" };
    } else if (overruled && entry.kind !== "rejected") {
      const repeated: Row | undefined = entry.kind === "subscription" ? entry.row : undefined;
      entry = { ...entry, kind: "skipped", reason: REPEATED, repeated };
    } else if ("row" in entry && survey.severalOwnerTypes && entry.ownerType && !/^users?$/i.test(entry.ownerType)) {
      entry.row.userId = `${entry.ownerType}:${entry.row.userId}`;
      entry.warnings.push(`user id written as ${entry.ownerType}:ID, since the file has ids of several models`);
    }
    if (batch.length === LIMITS.importRows || size + length > LONGEST_ROW) {
      yield batch;
      [batch, size] = [[], 0];
    }
    batch.push(entry);
    size += length;
  }
  yield batch;
}

/** Takes the whole file to the server once. Gives the report, and in a dry run how many subscribers it would add. */
async function run(
  api: Api,
  file: InputFile,
  survey: Survey,
  keys: VapidKey[],
  options: ImportOptions,
): Promise<[ImportReport, number]> {
  const { dryRun = false, signal } = options;
  const { store, checkSubscriptions } = openDestination(api, keys, dryRun);
  const report = newReport(survey, dryRun);
  let [rows, newcomers] = [0, 0];

  async function send(kind: Kind, entries: Sendable[], refused: Map<Position, string>): Promise<number> {
    if (entries.length === 0) return 0;
    const { created, updated, unchanged, rejected } = await store[kind](entries.map(({ row }) => row));
    // A dry run meets the limit afresh in each request, so the limit is reported for the file as a whole.
    const faulty = rejected.filter(({ code }) => !dryRun || code !== "PLAN_LIMIT_EXCEEDED");
    for (const { index, error } of faulty) refused.set((entries[index] as Sendable).at, error);
    const added = created + rejected.length - faulty.length;
    report.created += added;
    report.updated += updated - unchanged;
    report.unchanged += unchanged;
    return added;
  }

  /** Rows that share a bad endpoint, such as "n/a", are each at fault and are no repeats of one device. */
  async function checkRepeats(batch: BatchEntry[], refused: Map<Position, string>): Promise<void> {
    const repeats = batch.filter(({ repeated }) => repeated);
    if (repeats.length === 0) return;
    const { rejected } = await checkSubscriptions(repeats.map(({ repeated }) => repeated as Row));
    for (const { index, code, error } of rejected) {
      if (code !== "PLAN_LIMIT_EXCEEDED") refused.set((repeats[index] as Entry).at, error);
    }
  }

  for await (const batch of batchesOf(file, survey, options)) {
    signal?.throwIfAborted();
    const refused = new Map<Position, string>();
    for (const kind of KINDS) {
      const entries = batch.filter((entry): entry is Sendable => entry.kind === kind);
      const counted = (entry: Sendable): boolean => dryRun && isActive(entry);
      newcomers += await send(kind, entries.filter(counted), refused);
      await send(
        kind,
        entries.filter((entry) => !counted(entry)),
        refused,
      );
    }
    await checkRepeats(batch, refused);
    for (const entry of batch) {
      const reason = entry.kind === "rejected" ? entry.reason : refused.get(entry.at);
      if (reason === undefined) noteRow(report, entry);
      else reject(report, { ...entry.at, reason }, options.onRejected);
    }
    rows += batch.length;
    options.onProgress?.({ step: dryRun ? "checking" : "importing", done: rows / survey.rows, rows });
  }
  return [report, newcomers];
}

function overLimit({ usage }: Stats, newcomers: number): string | null {
  const { used, limit } = usage.subscribers;
  if (limit === null || newcomers <= Math.max(0, limit - used)) return null;
  const [adds, has, most] = [newcomers, used, limit].map((number) => number.toLocaleString("en"));
  return `The file would add ${adds} active subscribers. The ${usage.plan} plan allows ${most}, and ${has} are in use.`;
}

/**
 * Reads the whole file, checks that it fits the plan, and only then stores it. Over the limit it stores nothing, and
 * gives a dry run's report with `overLimit` set. Running it again is safe at any point.
 */
export async function importFile(api: Api, file: InputFile, given: ImportOptions = {}): Promise<ImportReport> {
  const options = { ...given, appTimezone: (await api<App>("GET", "/app")).timezone };
  const { signal, onProgress, vapidPublicKey } = options;
  const keys = await listVapidKeys(api);
  if (vapidPublicKey !== undefined && !keys.some(({ publicKey }) => publicKey === vapidPublicKey))
    throw new Error("That public key is not one of this app's VAPID keys. Import its pair first.");
  const survey = await surveyFile(file, options, (bytes, rows) => {
    signal?.throwIfAborted();
    onProgress?.({ step: "reading", done: bytes / file.size, rows });
  });
  const needsKey = survey.source !== "Shirase" && !vapidPublicKey && !keys.some(({ imported }) => imported);
  const stats = await api<Stats>("GET", "/stats");

  // Only the server knows how many of the rows it has already, as it does when an import is run again.
  if (options.dryRun || (!options.upToLimit && overLimit(stats, survey.active))) {
    const onRejected = options.dryRun ? options.onRejected : undefined;
    const [report, newcomers] = await run(api, file, survey, keys, { ...options, dryRun: true, onRejected });
    const checked = { ...report, needsKey, overLimit: overLimit(stats, newcomers) };
    if (options.dryRun || checked.overLimit) return checked;
  }
  const [report] = await run(api, file, survey, keys, options);
  return { ...report, needsKey };
}
