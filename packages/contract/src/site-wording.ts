import type { Site } from "./site.ts";

export const DEFAULT_SITE: Site = {
  enabled: false,
  name: "Shirase",
  logoUrl: null,
  termsUrl: null,
  privacyUrl: null,
  contactUrl: null,
};

/** The operator's own pages, as far as they have set any. */
export function siteLinks({ termsUrl, privacyUrl, contactUrl }: Site): { label: string; url: string }[] {
  const links = { Terms: termsUrl, Privacy: privacyUrl, Contact: contactUrl };
  return Object.entries(links).flatMap(([label, url]) => (url ? { label, url } : []));
}
