import { hasCode, request } from "./api.ts";
import { changePreferences, optIn } from "./choices.ts";
import { readDevice } from "./device.ts";
import { type Change, changeDevice } from "./device-change.ts";
import { checkNotBlocked, environmentProblem, isPermitted } from "./environment.ts";
import { ShiraseError } from "./error.ts";
import { hasKeyChanged } from "./key-change.ts";
import { type News, openNews } from "./news.ts";
import { defineElements, type LoadPart, type Page } from "./page.ts";
import { createMe, openSession, requestAs, type Session, type UserRequest, userIdOf } from "./session.ts";
import { createPreflight, readStatus } from "./status.ts";
import { currentSubscription } from "./sync.ts";
import type { Options, Shirase, Status } from "./types.ts";
import { locateWorker } from "./worker-registration.ts";

export function startClient(options: Options, load: LoadPart): Shirase {
  if (!options.key?.startsWith("pk_")) {
    throw new ShiraseError("INVALID_API_KEY", "Use the public key (pk_…). A secret key must never be in a page.");
  }
  const site = locateWorker(options);
  const news = openNews(site.scope);
  const preflight = createPreflight(site);
  const listeners = new Set<(status: Status) => void>();
  const events = new EventTarget();
  const emit = (name: string): boolean => events.dispatchEvent(new Event(name));
  const requestAsUser: UserRequest = (...call) => requestAs(site, page.session, ...call);
  let userToken: string | undefined;
  let announced: string | undefined;
  let reading: Promise<Status> | undefined;

  async function announce(): Promise<void> {
    // For a visitor who is not subscribed, a status costs a request.
    if (!listeners.size) return;
    const mine = shirase.status();
    reading = mine;
    const status = await mine;
    const summary = JSON.stringify(status);
    // A reading that waited on the network must not overwrite a later one.
    if (reading !== mine || summary === announced) return;
    announced = summary;
    for (const listener of listeners) queueMicrotask(() => listener(status));
  }

  async function update(change: Change): Promise<void> {
    if (environmentProblem()) return;
    await changeDevice(site, change, page.session).finally(() => {
      news.postMessage("device");
      announce();
    });
  }

  function setSession(session?: Session): void {
    page.session = session;
    userToken = undefined;
    emit("user");
  }

  function useLocale(locale?: string | null): void {
    if ((locale ?? null) === (page.locale ?? null)) return;
    page.locale = locale;
    emit("locale");
  }

  function resync(): Promise<void> {
    return update((device) => useLocale(device.locale)).catch(console.warn);
  }

  async function followKey(): Promise<void> {
    if (await hasKeyChanged(site)) await update((device) => Object.assign(device, { syncedAt: 0 }));
  }

  const shirase: Shirase = {
    // After the load's resync, which may adopt or renew a subscription.
    status: () => started.then(() => readStatus(site, preflight)),

    on(_event, listener) {
      listeners.add(listener);
      return () => void listeners.delete(listener);
    },

    async subscribe() {
      const clicked = navigator.userActivation?.isActive !== false;
      await preflight();
      if (!isPermitted()) {
        if (!clicked) throw new ShiraseError("NEEDS_CLICK", "Call subscribe() from a click.");
        await Notification.requestPermission();
        announce();
        checkNotBlocked();
        if (!isPermitted()) throw new ShiraseError("DISMISSED", "The permission prompt was closed.");
      }
      await update((device) => optIn(device, userToken)).catch((error) => {
        // The device is subscribed all the same, with no user.
        if (!hasCode(error, "INVALID_USER_TOKEN")) throw error;
        console.warn(error);
      });
      return shirase.status();
    },

    unsubscribe: () =>
      update(async (device) => {
        device.wanted = false;
        device.synced = undefined;
        const subscription = await currentSubscription(site);
        if (!subscription) return;
        const { endpoint, keys } = subscription.toJSON();
        await subscription.unsubscribe();
        // If this is lost, the push service tells the server at the next send.
        await request(site, "DELETE", "subscriptions", { endpoint, auth: keys?.auth }).catch(console.warn);
      }),

    async identify(source) {
      const session = openSession(source);
      setSession(session);
      const token = await session.token();
      const userId = userIdOf(token);
      await update(({ pending, registration }) => {
        // A slow token must not undo the logout, or the other login, that came after it.
        if (page.session !== session) return;
        userToken = token;
        if (userId !== registration?.userId || "userToken" in pending) pending.userToken = token;
      });
    },

    logout() {
      setSession();
      news.postMessage("logout");
      return update(({ pending }) => Object.assign(pending, { userToken: null }));
    },

    setTopics: (topics) =>
      update(({ pending, registration }) => {
        const spell = (list: string[] = []): string => JSON.stringify([...new Set(list)].sort());
        if (spell(topics) !== spell(pending.topics ?? registration?.topics)) pending.topics = topics;
      }),

    setPreferences: (change) =>
      update(({ pending }) => Object.assign(pending, { preferences: changePreferences(pending.preferences, change) })),

    async setLocale(tag) {
      const [locale] = Intl.getCanonicalLocales(tag?.replaceAll("_", "-"));
      useLocale(locale);
      await update((device) => {
        device.locale = locale;
        useLocale(locale);
      });
    },

    explain: async ({ code }) => (await load("subscribe")).explain(page, code),
    inbox: async (inboxOptions) => (await load("inbox")).openInbox(page, inboxOptions),
    me: createMe(requestAsUser),
  };

  const page: Page = {
    shirase,
    events,
    request: requestAsUser,
    device: () => readDevice(site.scope),
    announceInbox: () => news.postMessage("inbox"),
  };

  news.onmessage = ({ data }: MessageEvent<News>): void => {
    if (data === "device") announce();
    else if (data === "logout") setSession();
    else emit(data);
  };
  // Coming back from the browser's settings, or to a tab that has been open for days.
  addEventListener("focus", resync);
  const started = resync().then(followKey).catch(console.warn);
  defineElements(page, load);
  if (options.prompt) (document.body ?? document.documentElement).append(document.createElement("shirase-prompt"));
  return shirase;
}
