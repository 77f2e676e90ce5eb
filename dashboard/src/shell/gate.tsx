import { Link, Outlet } from "@tanstack/react-router";
import type { ReactNode } from "react";

export function Brand(): ReactNode {
  return (
    <Link to="/" className="brand">
      <img src="/favicon.svg" alt="" width={24} height={24} /> Shirase
    </Link>
  );
}

/** The frame of the pages that need no login. */
export function Gate({ children = <Outlet /> }: { children?: ReactNode }): ReactNode {
  return (
    <main className="gate">
      <Brand />
      {children}
    </main>
  );
}
