import { UserId } from "@shirase/contract/fields";
import { parse } from "@shirase/contract/parse";
import { z } from "zod";
import { appAccess, type UserCaller, userAccess } from "./access.ts";
import { type Access, type Handler, type Route, route, type Spec } from "./route.ts";

const server = appAccess("notify");
const UserParams = z.object({ userId: UserId });

export const namedUserAccess: Access<UserCaller> = {
  ...server,
  authorize: async (c) => ({ ...(await server.authorize(c)), ...parse(UserParams, c.req.param(), "path") }),
};

/** A route that the customer's server calls under `/users/:userId`, and the user under `/me`. `path` is what follows.
 * `ownBody` takes the place of `body` under `/me`, where a user may say less than the server. */
export function userRoutes<const S extends Spec>(
  spec: S,
  handler: Handler<S, UserCaller>,
  ownBody: z.ZodType | undefined = spec.body,
): Route[] {
  return [
    { ...route(namedUserAccess, spec, handler), path: `/users/:userId${spec.path}` },
    { ...route(userAccess, { ...spec, body: ownBody } as S, handler), id: `${spec.id}AsUser`, path: `/me${spec.path}` },
  ];
}
