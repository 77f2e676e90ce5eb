import { ShiraseError } from "@shirase/contract/errors";
import { UserId } from "@shirase/contract/fields";
import { eq } from "drizzle-orm";
import { errors, jwtVerify } from "jose";
import { commit, type Statement } from "../platform/commit.ts";
import type { Core } from "../platform/core.ts";
import { randomToken } from "../platform/secrets.ts";
import type { App } from "./app.ts";
import { audit } from "./audit.ts";
import { apps } from "./schema.ts";

declare module "../platform/core.ts" {
  interface Plugins {
    /** Once its transaction has committed, closes the sockets that these users' tokens have opened. */
    endSockets(appId: string, userIds: string[] | "everyone"): Statement;
  }
}

export function newIdentitySecret(): string {
  return `ids_${randomToken(32)}`;
}

export function readIdentitySecret(core: Core, app: App): Promise<string> {
  return core.keyring.unseal(app.id, app.sealedIdentitySecret);
}

export async function rotateIdentitySecret(core: Core, app: App): Promise<string> {
  const secret = newIdentitySecret();
  const sealedIdentitySecret = await core.keyring.seal(app.id, secret);
  await commit(core, [
    core.db.update(apps).set({ sealedIdentitySecret }).where(eq(apps.id, app.id)),
    ...audit(core, app.id, "identity_secret.rotated"),
    core.plugins.endSockets(app.id, "everyone"),
  ]);
  return secret;
}

/** The id of the user that a token vouches for. */
export async function verifyUserToken(core: Core, app: App, token: string): Promise<string> {
  const secret = new TextEncoder().encode(await readIdentitySecret(core, app));
  const options = { algorithms: ["HS256"], requiredClaims: ["sub", "exp"], currentDate: new Date(core.now()) };
  const { payload } = await jwtVerify(token, secret, options).catch((error: unknown) => {
    throw new ShiraseError(
      "INVALID_USER_TOKEN",
      error instanceof errors.JWTExpired
        ? "The user token has expired. Get a new one from your server."
        : "The user token must be an HS256 JWT with sub and exp, signed with this app's identity secret.",
    );
  });
  const userId = UserId.safeParse(payload.sub);
  if (!userId.success)
    throw new ShiraseError(
      "INVALID_USER_TOKEN",
      "The user token's sub must be the user's id, as text or a whole number.",
    );
  return userId.data;
}
