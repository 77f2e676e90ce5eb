import { PageQuery, pageOf } from "@shirase/contract/fields";
import { DeadLetter, Replayed } from "@shirase/contract/notifications";
import { listDeadLetters, replay } from "@shirase/core/delivery/send/dead-letters";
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
];
