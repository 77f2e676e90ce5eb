"use client";

import {
  createContext,
  createElement,
  type ReactElement,
  type ReactNode,
  useContext,
  useEffect,
  useLayoutEffect,
  useMemo,
  useRef,
  useState,
} from "react";
import { readSettings, saveSettings } from "./elements/preferences-store.ts";
import { ShiraseError } from "./error.ts";
import { EMPTY, openInbox } from "./inbox/client.ts";
import type { Page } from "./page.ts";
import { startOnce } from "./start-once.ts";
import type {
  Inbox,
  InboxOptions,
  InboxState,
  Options,
  Preferences,
  Problem,
  Shirase,
  Status,
  UserToken,
} from "./types.ts";

export interface ShiraseProviderProps {
  /** As for `init`. A page has one client, so only the first count. */
  options: Options;
  /** Logs the user in. `null` logs out. Leave it out while it is not known who this is. */
  userToken?: UserToken | null;
  /** With a function as `userToken`, it is how the provider learns that the user has changed. */
  userId?: string | number | null;
  children?: ReactNode;
}

export interface UseSubscription {
  /** Null on the server, and until the first status is known. */
  status: Status | null;
  busy: boolean;
  /** Why the last `subscribe` or `unsubscribe` came to nothing. Neither rejects. */
  problem: Problem | null;
  /** Call it from a click. */
  subscribe(): Promise<void>;
  unsubscribe(): Promise<void>;
}

export type UseInbox = InboxState & Omit<Inbox, "state" | "on" | "close" | "setFilter">;

export interface Choices {
  preferences: Preferences;
  topics: string[];
  locale: string | null;
}

export interface UsePreferences extends Choices {
  loaded: boolean;
  /** Why the last reading failed. */
  problem: Problem | null;
  /** To the user, or with no login to the device. What is left out is kept. It rejects if the change is lost. */
  save(change: Partial<Choices>): Promise<void>;
}

/** Null on the server and in the first render, which has to match the server's. */
const PageContext = createContext<Page | null | undefined>(undefined);

/** Runs before any `useEffect`, where a parent's own would follow its children's. React 18 warns of it on a server. */
const useEarlyEffect = typeof document === "undefined" ? useEffect : useLayoutEffect;

const toProblem = ({ code, message }: Problem): Problem => ({ code, message });

function ready<Value>(value: Value | null | undefined): Value {
  if (!value) throw new ShiraseError("UNSUPPORTED", "Shirase has not started. Call this from an event handler.");
  return value;
}

function usePage(): Page | null {
  const page = useContext(PageContext);
  if (page === undefined) throw new ShiraseError("UNSUPPORTED", "Put a <ShiraseProvider> around this component.");
  return page;
}

export function ShiraseProvider({ options, userToken, userId, children }: ShiraseProviderProps): ReactElement {
  const [page, setPage] = useState<Page | null>(null);
  const source = useRef(userToken);
  const applied = useRef<string>(undefined);

  useEffect(() => setPage(startOnce(options)), [options]);

  // Early, so that a child that is rendered for a new user does not ask Shirase as the last one. It runs after every
  // render, since a function that is written inline is a new one each time.
  useEarlyEffect(() => {
    const { shirase } = startOnce(options);
    if (userToken) source.current = userToken;
    const login = JSON.stringify([userId, typeof userToken === "function" || userToken]);
    if (userToken === undefined || applied.current === login) return;
    applied.current = login;
    const latest = (): string | Promise<string> =>
      typeof source.current === "function" ? source.current() : `${source.current}`;
    (userToken === null ? shirase.logout() : shirase.identify(latest)).catch(console.warn);
  });
  return createElement(PageContext.Provider, { value: page }, children);
}

/** The client itself. Null on the server and in the first render. */
export function useShirase(): Shirase | null {
  return usePage()?.shirase ?? null;
}

export function useSubscription(): UseSubscription {
  const shirase = useShirase();
  const [status, setStatus] = useState<Status | null>(null);
  const [attempt, setAttempt] = useState<Pick<UseSubscription, "busy" | "problem">>({ busy: false, problem: null });

  useEffect(() => {
    if (!shirase) return;
    shirase.status().then((first) => setStatus((later) => later ?? first), console.warn);
    return shirase.on("change", setStatus);
  }, [shirase]);

  const actions = useMemo(() => {
    const run = (action: "subscribe" | "unsubscribe") => async (): Promise<void> => {
      const client = ready(shirase);
      setAttempt({ busy: true, problem: null });
      const problem = await client[action]().then(() => null, toProblem);
      await client.status().then(setStatus, console.warn);
      setAttempt({ busy: false, problem });
    };
    return { subscribe: run("subscribe"), unsubscribe: run("unsubscribe") };
  }, [shirase]);
  return { status, ...attempt, ...actions };
}

export function useInbox(options: InboxOptions = {}): UseInbox {
  const page = usePage();
  const { locale, pageSize, pollInterval, appBadge, unread, archived, category } = options;
  const inbox = useRef<Inbox>(undefined);
  const [state, setState] = useState(EMPTY);

  useEffect(() => {
    if (!page) return;
    const opened = openInbox(page, { locale, pageSize, pollInterval, appBadge });
    inbox.current = opened;
    opened.on("change", setState);
    return opened.close;
  }, [page, locale, pageSize, pollInterval, appBadge]);

  // After every render, so that it also reaches an inbox that was just opened. The same filter changes nothing.
  useEffect(() => void inbox.current?.setFilter({ unread, archived, category }));

  const actions = useMemo(
    (): Omit<UseInbox, keyof InboxState> => ({
      refresh: async () => inbox.current?.refresh(),
      loadMore: async () => inbox.current?.loadMore(),
      read: async (id) => ready(inbox.current).read(id),
      markUnread: async (id) => ready(inbox.current).markUnread(id),
      readAll: async () => ready(inbox.current).readAll(),
      archive: async (id) => ready(inbox.current).archive(id),
      unarchive: async (id) => ready(inbox.current).unarchive(id),
    }),
    [],
  );
  return { ...state, ...actions };
}

const NO_CHOICES = { preferences: {}, topics: [], locale: null, loaded: false, problem: null };

export function usePreferences(): UsePreferences {
  const page = usePage();
  const [state, setState] = useState<Omit<UsePreferences, "save">>(NO_CHOICES);

  const { load, save } = useMemo(() => {
    let loads = 0;
    async function load(): Promise<void> {
      const mine = ++loads;
      const change = await readSettings(ready(page)).then(
        (choices) => ({ ...choices, loaded: true, problem: null }),
        (error: Problem) => ({ problem: toProblem(error) }),
      );
      if (mine === loads) setState((old) => ({ ...old, ...change }));
    }
    async function save(change: Partial<Choices>): Promise<void> {
      await saveSettings(ready(page), change).finally(load);
    }
    return { load, save };
  }, [page]);

  useEffect(() => {
    if (!page) return;
    const life = new AbortController();
    const { signal } = life;
    page.events.addEventListener("user", () => setState(NO_CHOICES), { signal });
    for (const event of ["user", "me", "locale"]) page.events.addEventListener(event, load, { signal });
    addEventListener("focus", load, { signal });
    signal.addEventListener("abort", page.shirase.on("change", load));
    load();
    return () => life.abort();
  }, [page, load]);
  return { ...state, save };
}
