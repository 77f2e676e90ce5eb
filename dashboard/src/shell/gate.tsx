import { siteLinks } from "@shirase/contract/site-wording";
import { Link, Outlet } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useSite } from "../current-site.ts";

/** With `outside`, it loads the page afresh: only the server has the landing page. */
export function Brand({ outside }: { outside?: boolean }): ReactNode {
  const { name, logoUrl, enabled, pending } = useSite();
  return (
    <Link to="/" className={pending ? "brand pending" : "brand"} reloadDocument={outside && enabled}>
      {logoUrl && <link rel="icon" href={logoUrl} />}
      <img src={logoUrl ?? "/favicon.svg"} alt="" width={24} height={24} /> {name}
    </Link>
  );
}

export function SiteLinks(): ReactNode {
  const site = useSite();
  const links = [...(site.enabled ? [{ label: "Docs", url: "/docs" }] : []), ...siteLinks(site)];
  if (links.length === 0) return null;
  return (
    <p className="site-links">
      {links.map(({ label, url }) => (
        <a key={label} href={url}>
          {label}
        </a>
      ))}
    </p>
  );
}

/** The frame of the pages that need no login. */
export function Gate({ children = <Outlet /> }: { children?: ReactNode }): ReactNode {
  return (
    <main className="gate">
      <Brand outside />
      {children}
      <SiteLinks />
    </main>
  );
}
