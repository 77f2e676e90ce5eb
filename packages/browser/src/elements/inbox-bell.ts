import { html, nothing } from "lit-html";
import { repeat } from "lit-html/directives/repeat.js";
import { openInbox } from "../inbox/client.ts";
import type { Mount } from "../page.ts";
import { sleep } from "../sleep.ts";
import type { InboxEntry } from "../types.ts";
import styles from "./inbox.css";
import { WORDS } from "./inbox-words.ts";
import type { Language } from "./language.ts";
import { createView } from "./view.ts";

/** How long a link waits for its read to be saved. The request goes on when the page is left. */
const READ_PATIENCE = 1000;

const newestFirst = (a: InboxEntry, b: InboxEntry): number => b.id.localeCompare(a.id, "en", { numeric: true });

export const inbox: Mount = (host, page, signal) => {
  const client = openInbox(page, {
    get locale() {
      return host.lang || undefined;
    },
    pageSize: Number(host.getAttribute("page-size")) || undefined,
    pollInterval: Number(host.getAttribute("poll-interval")) || undefined,
  });
  let open = false;
  let failure: { text: "saveFailed" | "loadFailed"; retry(): unknown } | undefined;
  /** Archived since the panel opened. Each keeps its row, for the undo and so that no other moves under the pointer. */
  const archived = new Map<string, InboxEntry>();

  const find = (selector: string): HTMLElement | null | undefined => host.shadowRoot?.querySelector(selector);

  /** The bell may be anywhere, such as in a bar at the bottom, and the panel must stay on the screen. */
  function place(): void {
    const panel = find(".card");
    const bell = find(".bell");
    if (!panel || !bell) return;
    const { top, bottom, right } = bell.getBoundingClientRect();
    const below = innerHeight - bottom;
    const edges = below > top ? `${bottom}px auto auto` : `auto auto ${innerHeight - top}px`;
    panel.style.inset = `${edges} ${Math.max(8, right - panel.offsetWidth)}px`;
    panel.style.maxHeight = `min(70vh, ${Math.max(below, top) - 8}px)`;
  }

  function toggle(to: boolean): void {
    open = to;
    failure = undefined;
    archived.clear();
    draw();
    const panel = find(".card");
    if (!panel) return;
    // In the top layer nothing of the page clips or covers it. Safari before 17 has none.
    panel.showPopover?.();
    place();
    panel.focus();
    client.refresh();
  }

  async function attempt(action: () => Promise<void>, text: "saveFailed" | "loadFailed" = "saveFailed"): Promise<void> {
    failure = await action().then(
      () => undefined,
      () => ({ text, retry: () => attempt(action, text) }),
    );
    draw();
    // The button that was pressed may be gone.
    if (document.activeElement === document.body) find(".card")?.focus();
  }

  async function choose(event: MouseEvent, entry: InboxEntry): Promise<void> {
    const reading = entry.readAt || attempt(() => client.read(entry.id));
    // With a modifier the browser opens a new tab, and this page stays to save the read.
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    await Promise.race([reading, sleep(READ_PATIENCE)]);
    const chosen = new CustomEvent("shirase:select", { detail: entry, bubbles: true, cancelable: true });
    const follow = host.dispatchEvent(chosen);
    if (!entry.url) return;
    toggle(false);
    if (follow) location.assign(entry.url);
  }

  async function archive(entry: InboxEntry): Promise<void> {
    archived.set(entry.id, entry);
    await client.archive(entry.id).catch((error) => {
      archived.delete(entry.id);
      throw error;
    });
  }

  async function unarchive({ id }: InboxEntry): Promise<void> {
    await client.unarchive(id);
    archived.delete(id);
  }

  async function showMore(): Promise<void> {
    const known = client.state.entries.length;
    await client.loadMore();
    draw();
    host.shadowRoot?.querySelectorAll<HTMLElement>(".entry")[known]?.focus();
  }

  function content(entry: InboxEntry, language: Language): unknown {
    const { title, body, url, createdAt, readAt } = entry;
    const time = new Date(createdAt).toLocaleString(language, { dateStyle: "medium", timeStyle: "short" });
    const dot = readAt ? nothing : html`<i role="img" aria-label=${WORDS[language].unread}></i>`;
    const text = html`${dot}<b dir="auto">${title}</b><span dir="auto">${body}</span><time
      datetime=${createdAt}>${time}</time>`;
    const onClick = (event: MouseEvent): unknown => choose(event, entry);
    return url
      ? html`<a class="entry" href=${url} @click=${onClick}>${text}</a>`
      : html`<button class="entry" @click=${onClick}>${text}</button>`;
  }

  function row(entry: InboxEntry, gone: boolean, language: Language): unknown {
    const words = WORDS[language];
    const label = gone ? words.undo : words.archive;
    // The second click of a double click would undo the first.
    const onClick = ({ detail }: MouseEvent): unknown =>
      detail > 1 || attempt(() => (gone ? unarchive : archive)(entry));
    return html`<li part="entry${gone || entry.readAt ? "" : " unread"}">${
      gone ? html`<span class="gone">${words.archived}: ${entry.title}</span>` : content(entry, language)
    }<button class=${gone ? "link" : "archive"} title=${label} aria-label="${label}: ${entry.title}"
      @click=${onClick}>${gone ? label : "×"}</button></li>`;
  }

  function panel(language: Language): unknown {
    const { entries, unread, hasMore, loaded, problem } = client.state;
    const words = WORDS[language];
    const gone = [...archived.values()].filter(({ id }) => !entries.some((entry) => entry.id === id));
    const rows = [...entries, ...gone].sort(newestFirst);
    const error = failure ?? (problem && { text: "loadFailed" as const, retry: () => attempt(client.refresh) });
    const note = page.session ? (loaded ? words.empty : words.loading) : words.loggedOut;
    const button = (label: string, onClick: () => unknown): unknown =>
      html`<button class="link" @click=${onClick}>${label}</button>`;
    return html`<div part="panel" class="card" popover="manual" role="dialog" aria-label=${words.title} tabindex="-1">
      <div class="bar"><b>${words.title}</b>${unread ? button(words.readAll, () => attempt(client.readAll)) : nothing}</div>
      ${error ? html`<div class="bar" role="alert">${words[error.text]}${button(words.retry, error.retry)}</div>` : nothing}
      ${rows.length || hasMore || error ? nothing : html`<p>${note}</p>`}
      <ul>${repeat(
        rows,
        ({ id }) => id,
        (entry) => row(entry, gone.includes(entry), language),
      )}</ul>
      ${hasMore ? button(words.more, () => attempt(showMore, "loadFailed")) : nothing}
    </div>`;
  }

  const draw = createView(host, page, signal, styles, (language) => {
    const { unread } = client.state;
    const words = WORDS[language];
    return html`<div lang=${language}>
      <button part="bell" class="bell" aria-haspopup="dialog" aria-expanded=${open}
        aria-label="${words.title}, ${words.count(unread)}" @click=${() => toggle(!open)}>
        <svg viewBox="0 0 24 24" aria-hidden="true"><path d="M4 17h16l-2-3V9A6 6 0 0 0 6 9v5zM10 21h4"/></svg>
        ${unread ? html`<span part="count" class="primary">${unread > 99 ? "99+" : unread}</span>` : nothing}
      </button>
      ${open ? panel(language) : nothing}
    </div>`;
  });

  const closeFromOutside = (event: Event): unknown => open && !event.composedPath().includes(host) && toggle(false);
  const closeOnEscape = ({ key }: KeyboardEvent): void => {
    if (key !== "Escape" || !open) return;
    toggle(false);
    find(".bell")?.focus();
  };
  const forgetUser = (): void => {
    failure = undefined;
    archived.clear();
    draw();
  };
  page.events.addEventListener("user", forgetUser, { signal });
  addEventListener("pointerdown", closeFromOutside, { signal });
  addEventListener("focusin", closeFromOutside, { signal });
  addEventListener("scroll", place, { signal, capture: true });
  addEventListener("resize", place, { signal });
  host.addEventListener("keydown", closeOnEscape, { signal });
  signal.addEventListener("abort", client.close);
  client.on("change", draw);
  draw();
};
