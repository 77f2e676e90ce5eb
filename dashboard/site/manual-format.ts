/** What the build makes of `docs/`, and the Function reads. */
export interface Entry {
  slug: string;
  title: string;
  summary: string;
  group: string;
}

export interface Rendered {
  html: string;
  sections: { id: string; title: string }[];
}

/** Highlighted, by name. */
export type Examples = Record<"snippet" | "send" | "reminder", string>;

/** What stands under one heading. It is the unit of search. */
export interface Passage {
  /** Its address. */
  id: string;
  page: string;
  heading: string;
  text: string;
}

export const SEARCH_OPTIONS = { fields: ["page", "heading", "text"], storeFields: ["page", "heading", "text"] };

/** Stands for the service's origin in the manual and the examples. */
export const EXAMPLE_ORIGIN = "https://push.example.com";
