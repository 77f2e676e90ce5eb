import { html, nothing } from "lit-html";
import { openInbox } from "../inbox/client.ts";
import type { Mount } from "../page.ts";
import { sleep } from "../sleep.ts";
import type { InboxAction, InboxEntry } from "../types.ts";
import { type Choice, parseChoices } from "./choices.ts";
import styles from "./inbox.css";
import { type RowHandlers, row } from "./inbox-rows.ts";
import { type InboxWords, WORDS } from "./inbox-words.ts";
import { keyedList } from "./keyed-list.ts";
import { createView, type View } from "./view.ts";

/** How long a link waits for its read to be saved. The request goes on when the page is left. */
const READ_PATIENCE = 1000;

const TABS = ["all", "unread", "archived"] as const;
type Tab = (typeof TABS)[number];

const newestFirst = (a: InboxEntry, b: InboxEntry): number => b.id.localeCompare(a.id, "en", { numeric: true });

export const inbox: Mount = (host, page, signal) => {
  const client = openInbox(page, {
    get locale() {
      return host.lang || undefined;
    },
    pageSize: Number(host.getAttribute("page-size")) || undefined,
    pollInterval: Number(host.getAttribute("poll-interval")) || undefined,
    appBadge: host.getAttribute("app-badge") !== "false",
  });
  const fill = keyedList();
  let open = false;
  let tab: Tab = "all";
  let category = "";
  /** The categories of the entries so far, which are offered unless the site lists its own. */
  const met = new Set<string>();
  let failure: { text: "saveFailed" | "loadFailed"; retry(): unknown } | undefined;
  /** Archived or restored in this view. Each keeps its row, for the undo and so that no other moves under the pointer. */
  const moved = new Map<string, InboxEntry>();

  const find = (selector: string): HTMLElement | null | undefined => host.shadowRoot?.querySelector(selector);

  /** The bell may be anywhere, such as in a bar at the bottom, and the panel must stay on the screen. */
  function place(): void {
    const panel = find(".card");
    const bell = find(".bell");
    if (!panel || !bell) return;
    const { top, bottom, left, right } = bell.getBoundingClientRect();
    const below = innerHeight - bottom;
    const edges = below > top ? `${bottom}px auto auto` : `auto auto ${innerHeight - top}px`;
    const start = getComputedStyle(bell).direction === "rtl" ? left : right - panel.offsetWidth;
    panel.style.inset = `${edges} ${Math.max(8, Math.min(start, innerWidth - panel.offsetWidth - 8))}px`;
    panel.style.maxHeight = `min(70vh, ${Math.max(below, top) - 8}px)`;
  }

  function startAfresh(): void {
    failure = undefined;
    moved.clear();
    draw();
  }

  function toggle(to: boolean): void {
    open = to;
    startAfresh();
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

  async function choose(event: MouseEvent, entry: InboxEntry, action?: InboxAction): Promise<void> {
    const reading = entry.readAt || attempt(() => client.read(entry.id));
    // With a modifier the browser opens a new tab, and this page stays to save the read.
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    // A double click must not accept twice.
    if (action && event.detail > 1) return;
    await Promise.race([reading, sleep(READ_PATIENCE)]);
    const [name, detail] = action ? ["action", { action: action.action, entry }] : ["select", entry];
    const follow = host.dispatchEvent(new CustomEvent(`shirase:${name}`, { detail, bubbles: true, cancelable: true }));
    const url = action?.url ?? entry.url;
    if (!url) return;
    toggle(false);
    if (follow) location.assign(url);
  }

  const handlers: RowHandlers = {
    choose,
    toggleRead: ({ id, readAt }) => attempt(() => (readAt ? client.markUnread : client.read)(id)),
    move: (entry) =>
      attempt(async () => {
        moved.set(entry.id, entry);
        await (entry.archived ? client.unarchive : client.archive)(entry.id).catch((error) => {
          moved.delete(entry.id);
          throw error;
        });
      }),
    undoMove: ({ id, archived }) =>
      attempt(async () => {
        await (archived ? client.archive : client.unarchive)(id);
        moved.delete(id);
      }),
  };

  function show(newTab: Tab, newCategory: string): void {
    [tab, category] = [newTab, newCategory];
    client.setFilter({ ...(tab !== "all" && { [tab]: true }), category });
    startAfresh();
  }

  async function showMore(): Promise<void> {
    const known = client.state.entries.length;
    await client.loadMore();
    draw();
    host.shadowRoot?.querySelectorAll<HTMLElement>(".entry")[known]?.focus();
  }

  function views(words: InboxWords): unknown {
    for (const entry of client.state.entries) if (entry.category) met.add(entry.category);
    const listed = host.getAttribute("categories");
    const choices: Choice[] =
      listed === null && met.size > 1 ? [...met].map((name) => [name, name]) : parseChoices(listed);
    const option = ([name, label]: Choice): unknown =>
      html`<option value=${name} .selected=${name === category}>${label}</option>`;
    const onChange = ({ target }: Event): void => show(tab, (target as HTMLSelectElement).value);
    const select = html`<select part="categories" aria-label=${words.categories}
      @change=${onChange}>${option(["", words.categories])}${choices.map(option)}</select>`;
    return html`<div class="views">${TABS.map(
      (name) =>
        html`<button part="view" aria-pressed=${name === tab} @click=${() => show(name, category)}>${words[name]}</button>`,
    )}${choices.length ? select : nothing}</div>`;
  }

  function panel(view: View<InboxWords>): unknown {
    const { entries, unread, hasMore, loaded, problem } = client.state;
    const { words } = view;
    const gone = [...moved.values()].filter(({ id }) => !entries.some((entry) => entry.id === id));
    const rows = [...entries, ...gone].sort(newestFirst);
    const error = failure ?? (problem && { text: "loadFailed" as const, retry: () => attempt(client.refresh) });
    const note = page.session ? (loaded ? words.empty : words.loading) : words.loggedOut;
    const button = (label: string, onClick: () => unknown): unknown =>
      html`<button class="link" @click=${onClick}>${label}</button>`;
    const readAll = unread && tab !== "archived" ? button(words.readAll, () => attempt(client.readAll)) : nothing;
    return html`<div part="panel" class="card" popover="manual" role="dialog" aria-label=${words.title} tabindex="-1">
      <div class="bar"><b>${words.title}</b>${readAll}</div>
      ${page.session ? views(words) : nothing}
      ${error ? html`<div class="bar" role="alert">${words[error.text]}${button(words.retry, error.retry)}</div>` : nothing}
      ${rows.length || hasMore || error ? nothing : html`<p>${note}</p>`}
      ${fill(rows.map((entry) => row(entry, gone.includes(entry), view, handlers)))}
      ${hasMore ? button(words.more, () => attempt(showMore, "loadFailed")) : nothing}
    </div>`;
  }

  const draw = createView(host, page, signal, styles, WORDS, (view) => {
    const { unread } = client.state;
    const { words, lang, dir } = view;
    return html`<div lang=${lang} dir=${dir}>
      <button part="bell" class="bell" aria-haspopup="dialog" aria-expanded=${open}
        aria-label="${words.title}, ${words.count.replace("{count}", `${unread}`)}" @click=${() => toggle(!open)}>
        <svg viewBox="0 0 24 24" aria-hidden="true"><path d="M4 17h16l-2-3V9A6 6 0 0 0 6 9v5zM10 21h4"/></svg>
        ${unread ? html`<span part="count" class="primary">${unread > 99 ? "99+" : unread}</span>` : nothing}
      </button>
      ${open ? panel(view) : nothing}
    </div>`;
  });

  const closeFromOutside = (event: Event): unknown => open && !event.composedPath().includes(host) && toggle(false);
  const closeOnEscape = ({ key }: KeyboardEvent): void => {
    if (key !== "Escape" || !open) return;
    toggle(false);
    find(".bell")?.focus();
  };
  const forgetUser = (): void => {
    met.clear();
    show("all", "");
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
