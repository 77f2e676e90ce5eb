import type { InboxPage, Unread } from "@shirase/contract/inbox";
import { browserLocale } from "../environment.ts";
import type { Page } from "../page.ts";
import type { Inbox, InboxEntry, InboxFilter, InboxOptions, InboxState, Problem } from "../types.ts";
import { updateDevice } from "./device.ts";
import { listen } from "./live.ts";

export const EMPTY: InboxState = { entries: [], unread: 0, hasMore: false, loaded: false, problem: null };
const LARGEST_PAGE = 1000;

function mergeById(entries: InboxEntry[], more: InboxEntry[]): InboxEntry[] {
  return [...new Map([...entries, ...more].map((entry) => [entry.id, entry])).values()];
}

function toQuery({ unread, archived, category }: InboxFilter): Record<string, string> {
  return JSON.parse(JSON.stringify({ unread, archived: archived || undefined, category: category || undefined }));
}

export function openInbox(page: Page, options: InboxOptions = {}): Inbox {
  const { pageSize = 20, pollInterval = 60, appBadge = true } = options;
  const listeners = new Set<(state: InboxState) => void>();
  const life = new AbortController();
  const { signal } = life;
  let state = EMPTY;
  let filter = toQuery(options);
  let cursor: string | null = null;
  let userLocale: string | undefined;
  let queue: Promise<unknown> = Promise.resolve();
  let waitingRefresh: Promise<void> | undefined;

  function set(change: Partial<InboxState>): void {
    const before = state;
    state = { ...state, ...change };
    if (state.loaded || (before.loaded && !page.session)) {
      const count = appBadge ? (page.session ? state.unread : null) : undefined;
      updateDevice(page, { before: before.entries, now: state.entries, count }).catch(() => {});
    }
    for (const listener of listeners) queueMicrotask(() => listener(state));
  }

  /** One at a time, so that a slow list cannot undo a later read. An answer for an earlier user or filter is dropped. */
  function inOrder(work: () => Promise<Partial<InboxState>>): Promise<void> {
    const { session } = page;
    const done = queue.then(async () => {
      const asked = filter;
      const change = session === page.session && (await work());
      if (change && session === page.session && asked === filter && !signal.aborted) set(change);
    });
    queue = done.catch(() => {});
    return done;
  }

  /** Adds a page to `entries`, and further pages until the list again reaches as far back as the one on show. */
  async function list(entries: InboxEntry[], from: string | null, size: number): Promise<Partial<InboxState>> {
    let locale = options.locale ?? page.locale ?? userLocale;
    locale ??= userLocale = (await page.shirase.me.get()).locale ?? browserLocale();
    const limit = `${Math.min(size, LARGEST_PAGE)}`;
    const query = new URLSearchParams({ ...filter, locale, limit, ...(from && { cursor: from }) });
    const { data, nextCursor, unread } = await page.request<InboxPage>("GET", `/inbox?${query}`);
    const merged = mergeById(entries, data);
    const [oldest, reached] = [state.entries.at(-1), data.at(-1)];
    const fallsShort =
      oldest && reached && reached.createdAt >= oldest.createdAt && !merged.some(({ id }) => id === oldest.id);
    if (nextCursor && fallsShort) return list(merged, nextCursor, pageSize);
    cursor = nextCursor;
    return { entries: merged, unread, hasMore: !!nextCursor, loaded: true, problem: null };
  }

  /** Reads all that is shown again, since any entry may have been revoked, or read on another device. */
  function reload(extra = 0): Promise<Partial<InboxState>> {
    return list([], null, Math.max(state.entries.length + extra, pageSize)).catch(({ code, message }: Problem) => ({
      problem: { code, message },
    }));
  }

  function refresh(): Promise<void> {
    waitingRefresh ??= inOrder(async () => {
      waitingRefresh = undefined;
      return page.session ? reload() : {};
    });
    return waitingRefresh;
  }

  async function post(path: string, body?: object): Promise<Unread> {
    const answer = await page.request<Unread>("POST", `/inbox/${path}`, body);
    page.announceInbox();
    return answer;
  }

  function save(id: string, action: string, apply: (entries: InboxEntry[]) => InboxEntry[]): Promise<void> {
    return inOrder(async () => {
      const { unread } = await post(`${encodeURIComponent(id)}/${action}`);
      return { unread, entries: apply(state.entries) };
    });
  }

  function readAll(): Promise<void> {
    // A refresh that is under way brings entries that nobody has seen yet.
    const shown = state.loaded ? state : undefined;
    return inOrder(async () => {
      const upTo = (shown ?? state).entries[0]?.id;
      if (upTo || !state.loaded) await post("read-all", { upTo, category: filter.category });
      return reload();
    });
  }

  function mark(id: string, action: "read" | "unread"): Promise<void> {
    const marked = (entry: InboxEntry): InboxEntry => ({
      ...entry,
      readAt: action === "read" ? (entry.readAt ?? new Date().toISOString()) : null,
    });
    return save(id, action, (all) => all.map((entry) => (entry.id === id ? marked(entry) : entry)));
  }

  function move(id: string, action: "archive" | "unarchive"): Promise<void> {
    const leaves = (action === "archive") === !filter.archived;
    if (leaves) return save(id, action, (all) => all.filter((entry) => entry.id !== id));
    return inOrder(() => post(`${encodeURIComponent(id)}/${action}`).then(() => reload(1)));
  }

  async function setFilter(given: InboxFilter): Promise<void> {
    if (JSON.stringify(toQuery(given)) === JSON.stringify(filter)) return;
    filter = toQuery(given);
    set({ ...EMPTY, unread: state.unread });
    await refresh();
  }

  const refreshIfVisible = (): unknown => document.hidden || refresh();
  const startOver = (): void => {
    userLocale = waitingRefresh = undefined;
    set(EMPTY);
    refresh();
  };

  const followLanguage = (): void => {
    userLocale = undefined;
    refresh();
  };

  const timer = setInterval(refreshIfVisible, Math.max(pollInterval, 1) * 1000);
  page.events.addEventListener("user", startOver, { signal });
  page.events.addEventListener("locale", refresh, { signal });
  page.events.addEventListener("me", followLanguage, { signal });
  page.events.addEventListener("inbox", refresh, { signal });
  addEventListener("focus", refreshIfVisible, { signal });
  document.addEventListener("visibilitychange", refreshIfVisible, { signal });
  listen(page, signal, refresh);
  refresh();

  return {
    get state() {
      return state;
    },
    on(_event, listener) {
      listeners.add(listener);
      return () => void listeners.delete(listener);
    },
    refresh,
    loadMore: () => inOrder(async () => (state.hasMore ? list(state.entries, cursor, pageSize) : {})),
    setFilter,
    read: (id) => mark(id, "read"),
    markUnread: (id) => mark(id, "unread"),
    readAll,
    archive: (id) => move(id, "archive"),
    unarchive: (id) => move(id, "unarchive"),
    close() {
      clearInterval(timer);
      life.abort();
      listeners.clear();
    },
  };
}
