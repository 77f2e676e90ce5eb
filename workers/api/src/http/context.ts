import type { Control, CoreEnv } from "@shirase/core/platform/core";
import type { Context } from "hono";

export interface ApiEnv extends CoreEnv {
  SESSIONS: KVNamespace;
  EMAIL: SendEmail;
  IP_LIMITER: RateLimit;
  APP_LIMITER: RateLimit;
  LOGIN_LIMITER: RateLimit;
}

export interface HonoEnv {
  Bindings: ApiEnv;
  Variables: { control: Control; requestId: string };
}

export type ApiContext = Context<HonoEnv>;
