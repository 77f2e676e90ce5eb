import { html, nothing } from "lit-html";
import type { InboxAction, InboxEntry } from "../types.ts";
import type { InboxWords } from "./inbox-words.ts";
import type { Item } from "./keyed-list.ts";
import type { View } from "./view.ts";

export interface RowHandlers {
  /** The entry itself was pressed, or one of its buttons. */
  choose(event: MouseEvent, entry: InboxEntry, action?: InboxAction): unknown;
  toggleRead(entry: InboxEntry): unknown;
  /** Into the archive, or out of it. */
  move(entry: InboxEntry): unknown;
  undoMove(entry: InboxEntry): unknown;
}

/** `moved`: it has just left this view, and its row stays to offer the undo. */
export function row(entry: InboxEntry, moved: boolean, { words, lang }: View<InboxWords>, on: RowHandlers): Item {
  const { title, body, createdAt, readAt, archived, actions } = entry;

  function pressable(kind: string, content: unknown, action?: InboxAction): unknown {
    const url = action?.url ?? entry.url;
    const onClick = (event: MouseEvent): unknown => on.choose(event, entry, action);
    const part = action ? kind : nothing;
    return url
      ? html`<a class=${kind} part=${part} href=${url} @click=${onClick}>${content}</a>`
      : html`<button class=${kind} part=${part} @click=${onClick}>${content}</button>`;
  }

  // The second click of a double click would undo the first.
  const tool = (kind: string, label: string, sign: string, act: (entry: InboxEntry) => unknown): unknown =>
    html`<button class=${kind} title=${label} aria-label="${label}: ${title}"
      @click=${({ detail }: MouseEvent) => detail > 1 || act(entry)}>${sign}</button>`;

  const time = new Date(createdAt).toLocaleString(lang, { dateStyle: "medium", timeStyle: "short" });
  const dot = readAt ? nothing : html`<i role="img" aria-label=${words.unread}></i>`;
  const text = html`${dot}<b dir="auto">${title}</b><span dir="auto">${body}</span><time
    datetime=${createdAt}>${time}</time>`;
  const buttons = actions.map((action) => pressable("action", action.title, action));
  const content = moved
    ? html`<span class="gone">${archived ? words.unarchived : words.archived}: ${title}</span>`
    : html`<div>${pressable("entry", text)}${buttons.length ? html`<p>${buttons}</p>` : nothing}</div>${tool(
        "tool",
        readAt ? words.markUnread : words.markRead,
        readAt ? "○" : "✓",
        on.toggleRead,
      )}`;
  const last = moved
    ? tool("link", words.undo, words.undo, on.undoMove)
    : tool("tool", archived ? words.unarchive : words.archive, archived ? "↑" : "×", on.move);
  return [entry.id, moved || readAt ? "entry" : "entry unread", [content, last]];
}
