import { PageQuery, pageOf } from "@shirase/contract/fields";
import { DeadLetter, ReplayAll, Replayed, ReplayedAll } from "@shirase/contract/notifications";
import { listDeadLetters } from "@shirase/core/delivery/send/dead-letters";
import { replay, replayAll } from "@shirase/core/delivery/send/replay";
import { appAccess } from "../http/access.ts";
import { type Route, route } from "../http/route.ts";

export const deadLetterRoutes: Route[] = [
  route(
    appAccess("full"),
    {
      id: "listDeadLetters",
      method: "GET",
      path: "/dead-letters",
      summary: "List deliveries that ran out of retries",
      query: PageQuery,
      response: pageOf(DeadLetter),
    },
    ({ core, app, query }) => listDeadLetters(core, app, query),
  ),
  route(
    appAccess("full"),
    {
      id: "replayDeadLetter",
      method: "POST",
      path: "/dead-letters/:id/replay",
      summary: "Try a dead letter's deliveries again",
      response: Replayed,
      statuses: [202],
    },
    ({ core, app, params }) => replay(core, app, params.id),
  ),
  route(
    appAccess("full"),
    {
      id: "replayDeadLetters",
      method: "POST",
      path: "/dead-letters/replay",
      summary: "Replay the oldest dead letters, of the app or of one notification",
      body: ReplayAll,
      response: ReplayedAll,
      statuses: [202],
    },
    ({ core, app, body }) => replayAll(core, app, body),
  ),
];
