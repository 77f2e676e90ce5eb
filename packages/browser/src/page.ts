import type { setAttributes, track } from "./audience.ts";
import type { Device } from "./device.ts";
import type { Session, UserRequest } from "./session.ts";
import type { Inbox, InboxOptions, Shirase } from "./types.ts";
import type { Site } from "./worker-registration.ts";

/**
 * What the parts that load on demand may use of the page script. A browser may hold the script from one release and a
 * part from the next, so members are added here and never changed.
 */
export interface Page {
  shirase: Shirase;
  /** Fires `user` and `locale` when the member below changes, `inbox` when an entry has, and `me` for the user's settings. */
  events: EventTarget;
  session?: Session;
  /** As given to `setLocale`. */
  locale?: string | null;
  request: UserRequest;
  device(): Promise<Device | undefined>;
  /** Tells the other tabs and inboxes that an entry changed. */
  announceInbox(): void;
  /** Asks the server how the subscription stands, unless this page has. The first release's script lacks it. */
  confirm?(): void;
  /** The first release's script lacks it. */
  site?: Site;
}

/** Fills an element until `signal` says that it has left the page. */
export type Mount = (host: HTMLElement, page: Page, signal: AbortSignal) => void;

export interface Parts {
  subscribe: { subscribe: Mount; prompt: Mount; explain(page: Page, code: string): string };
  audience: { setAttributes: typeof setAttributes; track: typeof track };
  preferences: { preferences: Mount };
  reminders: { reminders: Mount };
  inbox: { inbox: Mount; openInbox(page: Page, options?: InboxOptions): Inbox };
}

export type LoadPart = <Name extends keyof Parts>(name: Name) => Promise<Parts[Name]>;

/** Each element is an empty shell until one is on the page, and only then is its code fetched. */
export function defineElements(page: Page, load: LoadPart): void {
  for (const name of ["subscribe", "prompt", "preferences", "reminders", "inbox"] as const) {
    if (customElements.get(`shirase-${name}`)) continue;
    customElements.define(
      `shirase-${name}`,
      class extends HTMLElement {
        #presence?: AbortController;

        async connectedCallback(): Promise<void> {
          this.#presence = new AbortController();
          const { signal } = this.#presence;
          const part: object = await load(name === "prompt" ? "subscribe" : name);
          if (!signal.aborted) (part as Record<typeof name, Mount>)[name](this, page, signal);
        }

        disconnectedCallback(): void {
          this.#presence?.abort();
        }
      },
    );
  }
}
