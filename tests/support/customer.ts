import { randomUUID } from "node:crypto";
import type { App, CreatedKey, Scope } from "@shirase/contract/apps";
import type { PlanName } from "@shirase/contract/plans";
import { cookieOf, memberApi } from "../../packages/sandbox/src/stack/demo-account.ts";
import { bearer, bodyOf, call } from "../../packages/sandbox/src/stack/http.ts";
import { subscribeTo, type TestStack } from "./stack.ts";

/** The same stack as a new customer has it, with their own login, team and empty app. Far quicker than a new stack. */
export async function newCustomer(stack: TestStack, plan: PlanName = "pro"): Promise<TestStack> {
  const { url, password } = stack;
  const email = `${randomUUID()}@example.com`;
  const signUp = await call("POST", `${url}/api/auth/sign-up/email`, { Origin: url }, { name: "Kim", email, password });
  bodyOf(signUp);
  const cookie = cookieOf(signUp);
  const asOwner = memberApi({ url, publicUrl: url }, cookie);
  const { id: appId, teamId } = await asOwner<App>("POST", "/apps", { name: "Shop", siteUrl: url });
  await memberApi({ url, publicUrl: url }, stack.cookie)("PATCH", `/operator/teams/${teamId}`, { plan });

  const key = async (scope: Scope): Promise<string> =>
    (await asOwner<CreatedKey>("POST", `/apps/${appId}/keys`, { name: scope, scope })).key;
  const keys = { subscribe: await key("subscribe_only"), notify: await key("notify"), full: await key("full") };
  const { identitySecret } = await asOwner<{ identitySecret: string }>("GET", `/apps/${appId}/identity-secret`);
  const { publicKey } = await asOwner<{ publicKey: string }>("GET", `/apps/${appId}/vapid-public-key`);
  const customer: TestStack = {
    ...stack,
    ...{ appId, teamId, keys, identitySecret, vapidPublicKey: publicKey, email, cookie },
    api: (method, path, body, key = keys.full) => call(method, `${url}/api/v1${path}`, bearer(key), body),
    subscribe: (fields) => subscribeTo(customer, fields),
  };
  return customer;
}
