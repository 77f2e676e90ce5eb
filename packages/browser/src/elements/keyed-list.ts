import { render } from "lit-html";

export type Item = [key: string, part: string, content: unknown];

/**
 * Gives the function that fills a list, and returns it. An item keeps its tag, and so the focus, as others come and go.
 * Lit's `repeat` also reorders, at six times the size.
 */
export function keyedList(): (items: Item[]) => HTMLElement {
  const list = document.createElement("ul");
  const tags = new Map<string, HTMLElement>();
  return (items) => {
    for (const [key, tag] of tags) {
      if (items.some((item) => item[0] === key)) continue;
      tag.remove();
      tags.delete(key);
    }
    items.forEach(([key, part, content], index) => {
      const tag = tags.get(key) ?? list.insertBefore(document.createElement("li"), list.children[index] ?? null);
      tags.set(key, tag);
      tag.setAttribute("part", part);
      render(content, tag);
    });
    return list;
  };
}
