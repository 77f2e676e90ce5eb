import { signUserToken } from "@shirase/sdk";
import type { Context, Hono } from "hono";
import { deleteCookie, getCookie, setCookie } from "hono/cookie";
import { setting } from "./settings.ts";

// Browsers share cookies among a host's ports.
const COOKIE = `user_${setting("PORT")}`;

/** Your own session goes here. In the examples, whatever name is typed is the user's id. */
export const userOf = (c: Context): string | undefined => getCookie(c, COOKIE);

export function addLogin(site: Hono): void {
  const identitySecret = setting("SHIRASE_IDENTITY_SECRET");

  // The token tells Shirase whose browser this is, so sign one only for whoever is logged in.
  site.get("/shirase-token", async (c) => {
    const userId = userOf(c);
    if (!userId) return c.text("Log in first.", 401);
    return c.text(await signUserToken(userId, { identitySecret }), 200, { "Cache-Control": "no-store" });
  });

  site.post("/login", async (c) => {
    const name = (await c.req.parseBody<Record<string, string>>()).name?.trim();
    if (!name || name.length > 40) return c.text("Give a name of up to 40 characters.", 400);
    setCookie(c, COOKIE, name, { httpOnly: true, sameSite: "Lax" });
    return c.redirect("/", 303);
  });

  site.post("/logout", (c) => {
    deleteCookie(c, COOKIE);
    return c.redirect("/", 303);
  });
}
