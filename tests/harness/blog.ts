import { BLOG, type Post, rss } from "./feed-shapes.ts";
import type { World } from "./world.ts";

export const FEED_URL = `${BLOG}/feed.xml`;

type Served = string | Uint8Array | ((init: RequestInit) => Response | Promise<Response>);

/** Stands in for a site behind the injected `fetch`. A path that it has not been given is a 404. */
export function serveBlog(world: World, posts: Post[] = []) {
  const others = world.fetch;
  const blog = {
    pages: { "/feed.xml": rss(posts) } as Record<string, Served>,
    requests: [] as { url: string; at: number; headers: Headers }[],
    list(listed: Post[]) {
      blog.pages["/feed.xml"] = rss(listed);
    },
  };
  world.fetch = async (url, init) => {
    if (!url.startsWith(`${BLOG}/`)) return others(url, init);
    blog.requests.push({ url, at: world.now, headers: new Headers(init.headers) });
    const page = blog.pages[url.slice(BLOG.length)];
    return typeof page === "function" ? page(init) : new Response(page, { status: page === undefined ? 404 : 200 });
  };
  return blog;
}
