import { Shirase, ShiraseError, signUserToken, verifyWebhook } from "@shirase/sdk";

/** Each web API that the SDK leans on, in whatever runtime this is loaded. */
export async function tour({ url, apiKey, publicKey, userId, webhook }) {
  const shirase = new Shirase({ url, apiKey });
  const signal = AbortSignal.timeout(30_000);
  const { queued } = await shirase.notifications.send(
    { title: "知らせ", body: userId, to: { userIds: [userId] } },
    { signal },
  );

  const scopes = new Set();
  for await (const key of shirase.keys.list({ limit: 1 })) scopes.add(key.scope);

  const token = await signUserToken(userId, await shirase.identitySecret.get());
  const user = await new Shirase({ url, apiKey: publicKey }).users.get({ token });
  const refusal = await shirase.notifications.get("none").catch((error) => error instanceof ShiraseError && error.code);
  return { queued, scopes: scopes.size, user: user.id, refusal, event: (await verifyWebhook(webhook)).type };
}

export default { fetch: async (request) => Response.json(await tour(await request.json())) };
