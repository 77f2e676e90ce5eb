import { notFound } from "@shirase/contract/errors";
import type { Page } from "@shirase/contract/fields";
import type { Trace, TraceItem, TraceQuery } from "@shirase/contract/trace";
import type { App } from "../../apps/app.ts";
import type { Core } from "../../platform/core.ts";
import { badCursor, idCursor } from "../../platform/pages.ts";
import { findCandidates } from "./candidates.ts";
import { explainSends } from "./items.ts";
import { findObstacles } from "./obstacles.ts";
import { readSends, type Send } from "./sends.ts";
import { readSubject, type Subject } from "./subject.ts";

/* These bound one request. Where one is reached the page is short, and its cursor goes on from there. */
const MAX_ITEMS = 100;
const MAX_SEARCHES = 5;
/** The batches of each notification are looked through for the subject's, at a row for each 500 deliveries. */
const MAX_DELIVERIES = 5_000_000;

/** A page goes on below `id`, or with `shown`, after that many of its items. */
interface Position {
  id: string;
  shown?: number;
}

function readCursor(cursor: string | undefined): Position {
  const [id, shown, ...rest] = idCursor("ntf", cursor).split(".") as [string, ...string[]];
  if (rest.length > 0 || !/^\d{1,4}$/.test(shown ?? "0")) throw badCursor();
  return { id, shown: shown === undefined ? undefined : Number(shown) };
}

/** The items after `from`, cut to a page. `searchedTo` is where the search for them stopped. */
function toTracePage(found: TraceItem[], from: Position, limit: number, searchedTo: string | null): Page<TraceItem> {
  const start = Math.min(from.shown ?? 0, found.filter(({ notificationId }) => notificationId === from.id).length);
  const data = found.slice(start, start + limit);
  if (found.length <= start + limit) return { data, nextCursor: searchedTo };
  const lastId = data.at(-1)?.notificationId;
  const shown = found.slice(0, start + limit).filter(({ notificationId }) => notificationId === lastId);
  return { data, nextCursor: `${lastId}.${shown.length}` };
}

async function traceOne(core: Core, app: App, subject: Subject, id: string): Promise<TraceItem[]> {
  const sends = await readSends(core, app, subject, [id]);
  if (sends.length === 0) throw notFound("notification");
  return explainSends(core, app, subject, sends);
}

async function traceRecent(
  core: Core,
  app: App,
  subject: Subject,
  from: Position,
  limit: number,
): Promise<Page<TraceItem>> {
  const found: TraceItem[] = [];
  // An id with a character added sorts just above it, so the search takes that id in.
  let below: string | null = from.shown === undefined ? from.id : `${from.id}.`;
  let room = MAX_DELIVERIES;
  const wanted = (from.shown ?? 0) + limit + 1;
  for (let round = 0; below !== null && found.length < wanted && round < MAX_SEARCHES && room > 0; round++) {
    const { ids, searchedTo } = await findCandidates(core, { app, subject, below, limit: limit + 2 });
    const sends: Send[] = [];
    for (const send of await readSends(core, app, subject, ids)) {
      if (room <= 0) break;
      sends.push(send);
      room -= send.planned;
    }
    const items = await explainSends(core, app, subject, sends);
    found.push(...items.filter(({ code }) => code !== "not_addressed"));
    below = room > 0 ? searchedTo : (sends.at(-1) as Send).id;
  }
  return toTracePage(found, from, limit, below);
}

/** "Why didn't it arrive?": what became of each notification for one user or device, and what holds pushes back now. */
export async function trace(core: Core, app: App, query: TraceQuery): Promise<Trace> {
  const { notificationId } = query;
  const [from, limit] = [readCursor(query.cursor), Math.min(query.limit, MAX_ITEMS)];
  const subject = await readSubject(core, app, query);
  const standing = { obstacles: findObstacles(app, subject, core.now()), journeys: subject.journeys };
  if (notificationId !== undefined)
    return { ...standing, ...toTracePage(await traceOne(core, app, subject, notificationId), from, limit, null) };
  if (subject.kind === "user" && !subject.user) return { ...standing, data: [], nextCursor: null };
  return { ...standing, ...(await traceRecent(core, app, subject, from, limit)) };
}
