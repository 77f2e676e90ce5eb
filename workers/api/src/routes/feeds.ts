import { Feed, FeedInput, FeedPoll, FeedPreview, FeedPreviewInput } from "@shirase/contract/feeds";
import { Name, PageQuery, pageOf } from "@shirase/contract/fields";
import { EnabledInput } from "@shirase/contract/reminders";
import {
  deleteFeed,
  enableFeed,
  getFeed,
  listFeeds,
  pollFeed,
  previewFeed,
  putFeed,
} from "@shirase/core/features/feeds/feeds";
import { z } from "zod";
import { appAccess } from "../http/access.ts";
import { type Route, route } from "../http/route.ts";

const params = z.object({ label: Name });
const pausing = z.object({ enabled: z.literal(false) });

export const feedRoutes: Route[] = [
  route(
    appAccess("notify"),
    { id: "listFeeds", method: "GET", path: "/feeds", summary: "List feeds", query: PageQuery, response: pageOf(Feed) },
    ({ core, app, query }) => listFeeds(core, app, query),
  ),
  route(
    appAccess("full"),
    {
      id: "previewFeed",
      method: "POST",
      path: "/feeds/preview",
      summary: "Find a site's feed, and see its latest post as a push",
      body: FeedPreviewInput,
      response: FeedPreview,
    },
    ({ core, app, body }) => previewFeed(core, app, body),
  ),
  route(
    appAccess("notify"),
    { id: "getFeed", method: "GET", path: "/feeds/:label", summary: "Get a feed", params, response: Feed },
    ({ core, app, params }) => getFeed(core, app, params.label),
  ),
  route(
    appAccess("full"),
    {
      id: "putFeed",
      method: "PUT",
      path: "/feeds/:label",
      summary: "Push each new post of a feed",
      whileSuspended: pausing,
      params,
      body: FeedInput,
      response: Feed,
    },
    ({ core, app, params, body }) => putFeed(core, app, params.label, body),
  ),
  route(
    appAccess("full"),
    {
      id: "changeFeed",
      method: "PATCH",
      path: "/feeds/:label",
      summary: "Pause or resume a feed",
      whileSuspended: pausing,
      params,
      body: EnabledInput,
      response: Feed,
    },
    ({ core, app, params, body }) => enableFeed(core, app, params.label, body.enabled),
  ),
  route(
    appAccess("notify"),
    {
      id: "pollFeed",
      method: "POST",
      path: "/feeds/:label/poll",
      summary: "Read a feed now, and send its new posts",
      params,
      response: FeedPoll,
    },
    ({ core, app, params }) => pollFeed(core, app, params.label),
  ),
  route(
    appAccess("full"),
    { id: "deleteFeed", method: "DELETE", path: "/feeds/:label", summary: "Delete a feed", params },
    ({ core, app, params }) => deleteFeed(core, app, params.label),
  ),
];
