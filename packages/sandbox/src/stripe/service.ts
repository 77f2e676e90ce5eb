import { type LoopbackServer, serve } from "../serve.ts";
import { createStripeAccount } from "./account.ts";
import { createStripeApi } from "./api.ts";
import { createStripePages } from "./pages.ts";

/** It keeps nothing when it stops. `serviceUrl` is asked only when an event is sent, since the stack starts after this. */
export function startStripe(serviceUrl: () => string): Promise<LoopbackServer> {
  const account = createStripeAccount(Date.now, (body, headers) =>
    fetch(`${serviceUrl()}/api/stripe/webhook`, { method: "POST", body, headers }),
  );
  return serve(createStripePages(account).route("/", createStripeApi(account)).fetch);
}
