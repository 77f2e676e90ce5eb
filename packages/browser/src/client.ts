import { hasCode } from "./api.ts";
import { changePreferences, optIn } from "./choices.ts";
import { followClicks } from "./clicks.ts";
import { readDevice } from "./device.ts";
import { createUpdate } from "./device-change.ts";
import { checkNotBlocked, isPermitted } from "./environment.ts";
import { ShiraseError } from "./error.ts";
import { hasKeyChanged } from "./key-change.ts";
import { createLogins } from "./login.ts";
import { type News, openNews } from "./news.ts";
import { optOut } from "./opt-out.ts";
import { defineElements, type LoadPart, type Page } from "./page.ts";
import { createMe, requestAs, type UserRequest } from "./session.ts";
import { createPreflight, isLive, readStatus } from "./status.ts";
import type { Options, Shirase, Status } from "./types.ts";
import { locateWorker } from "./worker-registration.ts";

/** How long a page's first status waits for the push service to renew a subscription. */
const LOAD_PATIENCE = 2000;
/** Longer than the push service is given, so that `subscribe()` always has its result. */
const CLICK_PATIENCE = 60_000;

export function startClient(options: Options, load: LoadPart): Page {
  if (!options.key?.startsWith("pk_")) {
    throw new ShiraseError("INVALID_API_KEY", "Use the public key (pk_…). A secret key must never be in a page.");
  }
  const site = locateWorker(options);
  const news = openNews(site.scope);
  const preflight = createPreflight(site);
  const listeners = new Set<(status: Status) => void>();
  const post = (message: News): void => news.postMessage(message);
  const emit = (name: string): boolean => page.events.dispatchEvent(new Event(name));
  const requestAsUser: UserRequest = (...call) => requestAs(site, page.session, ...call);
  const page = {
    site,
    events: new EventTarget(),
    request: requestAsUser,
    device: () => readDevice(site.scope),
    announceInbox: () => post("inbox"),
    confirm: () => void confirm().catch(console.warn),
  } as Page;
  const update = createUpdate(site, page, () => {
    post("device");
    announce();
  });
  const logins = createLogins(page, update, post);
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

  function adoptLocale(locale?: string | null): void {
    if ((locale ?? null) === (page.locale ?? null)) return;
    page.locale = locale;
    emit("locale");
  }

  function resync(): Promise<void> {
    return update((device) => adoptLocale(device.locale), LOAD_PATIENCE).catch(console.warn);
  }

  function confirm(): Promise<void> {
    return update((device) => {
      if ((device.syncedAt ?? 0) < performance.timeOrigin) device.syncedAt = 0;
    }, LOAD_PATIENCE);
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
      await update((device) => optIn(device, logins.token), CLICK_PATIENCE).catch(async (error) => {
        // The device is subscribed all the same, with no user.
        if (hasCode(error, "INVALID_USER_TOKEN")) return console.warn(error);
        // The person is told that it failed, so no later page may finish it.
        await update(async (device) => (await isLive(site, device)) || optOut(site, device, true)).catch(console.warn);
        throw error;
      });
      return shirase.status();
    },

    unsubscribe: () => update((device) => optOut(site, device)),
    identify: logins.identify,
    logout: logins.logout,

    setTopics: (topics) =>
      update(({ pending, registration }) => {
        const spell = (list: string[] = []): string => JSON.stringify([...new Set(list)].sort());
        if (spell(topics) !== spell(pending.topics ?? registration?.topics)) pending.topics = topics;
      }),

    setPreferences: (change) =>
      update(({ pending }) => Object.assign(pending, { preferences: changePreferences(pending.preferences, change) })),

    async setLocale(tag) {
      const [locale] = Intl.getCanonicalLocales(tag?.replaceAll("_", "-"));
      adoptLocale(locale);
      await update((device) => {
        device.locale = locale;
        adoptLocale(locale);
      });
    },

    setAttributes: async (change) => (await load("audience")).setAttributes(update, change),
    async track(...event) {
      const { session } = page;
      return (await load("audience")).track(site, shirase, session, ...event);
    },
    explain: async ({ code }) => (await load("subscribe")).explain(page, code),
    inbox: async (inboxOptions) => (await load("inbox")).openInbox(page, inboxOptions),
    me: createMe(requestAsUser, () => {
      post("me");
      emit("me");
    }),
  };
  page.shirase = shirase;

  news.onmessage = async ({ data }: MessageEvent<News>): Promise<void> => {
    if (data === "device") {
      announce();
      adoptLocale((await page.device())?.locale);
    } else if (data === "logout") logins.follow();
    else if (typeof data === "object") logins.follow(data);
    else emit(data);
  };
  // Coming back from the browser's settings, to a tab that has been open for days, or to a connection.
  for (const event of ["focus", "online"]) addEventListener(event, resync);
  const started = resync()
    .then(async () => (await hasKeyChanged(site)) && confirm())
    .catch(console.warn);
  followClicks(site);
  defineElements(page, load);
  if (options.prompt) (document.body ?? document.documentElement).append(document.createElement("shirase-prompt"));
  return page;
}
