import { html, nothing } from "lit-html";
import { repeat } from "lit-html/directives/repeat.js";
import { openInbox } from "../inbox/client.ts";
import type { Mount } from "../page.ts";
import type { InboxEntry } from "../types.ts";
import styles from "./inbox.css";
import { WORDS } from "./inbox-words.ts";
import { createView, type Language } from "./view.ts";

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

  function choose(event: MouseEvent, entry: InboxEntry): void {
    // With a modifier the browser opens a new tab, and this page stays to save the read.
    const elsewhere = event.ctrlKey || event.metaKey || event.shiftKey;
    if (!elsewhere) event.preventDefault();
    attempt(async () => {
      if (!entry.readAt) await client.read(entry.id);
      if (elsewhere) return;
      const chosen = new CustomEvent("shirase:select", { detail: entry, bubbles: true, cancelable: true });
      const follow = host.dispatchEvent(chosen);
      if (!entry.url) return;
      toggle(false);
      if (follow) location.assign(entry.url);
    });
  }

  function row(entry: InboxEntry, language: Language): unknown {
    const { id, title, body, url, createdAt, readAt } = entry;
    const words = WORDS[language];
    const time = new Date(createdAt).toLocaleString(language, { dateStyle: "medium", timeStyle: "short" });
    const dot = readAt ? nothing : html`<i role="img" aria-label=${words.unread}></i>`;
    const text = html`${dot}<b>${title}</b><span>${body}</span><time datetime=${createdAt}>${time}</time>`;
    const onClick = (event: MouseEvent): void => choose(event, entry);
    return html`<li part="entry${readAt ? "" : " unread"}">${
      url
        ? html`<a class="entry" href=${url} @click=${onClick}>${text}</a>`
        : html`<button class="entry" @click=${onClick}>${text}</button>`
    }<button class="archive" title=${words.archive} aria-label="${words.archive}: ${title}"
      @click=${() => attempt(() => client.archive(id))}>×</button></li>`;
  }

  function panel(language: Language): unknown {
    const { entries, unread, hasMore, loaded, problem } = client.state;
    const words = WORDS[language];
    const error = failure ?? (problem && { text: "loadFailed" as const, retry: () => attempt(client.refresh) });
    const note = page.session ? (loaded ? words.empty : words.loading) : words.loggedOut;
    const button = (label: string, onClick: () => unknown): unknown =>
      html`<button class="link" @click=${onClick}>${label}</button>`;
    return html`<div part="panel" class="card" popover="manual" role="dialog" aria-label=${words.title} tabindex="-1">
      <div class="bar"><b>${words.title}</b>${unread ? button(words.readAll, () => attempt(client.readAll)) : nothing}</div>
      ${error ? html`<div class="bar" role="alert">${words[error.text]}${button(words.retry, error.retry)}</div>` : nothing}
      ${entries.length || hasMore || error ? nothing : html`<p>${note}</p>`}
      <ul>${repeat(
        entries,
        ({ id }) => id,
        (entry) => row(entry, language),
      )}</ul>
      ${hasMore ? button(words.more, () => attempt(client.loadMore, "loadFailed")) : nothing}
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
  addEventListener("pointerdown", closeFromOutside, { signal });
  addEventListener("focusin", closeFromOutside, { signal });
  addEventListener("scroll", place, { signal, capture: true });
  addEventListener("resize", place, { signal });
  host.addEventListener("keydown", closeOnEscape, { signal });
  signal.addEventListener("abort", client.close);
  client.on("change", draw);
  draw();
};
