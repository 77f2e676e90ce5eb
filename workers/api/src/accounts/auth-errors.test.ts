import { expect, test } from "vitest";
import { accountsWorld, PASSWORD, signUp, visitor } from "../../../../tests/harness/members.ts";

test("Better Auth's refusals keep their codes, and are in our words", async () => {
  const world = await accountsWorld();
  const { email } = await signUp(world, "ann");
  const ann = { name: "Ann", email, password: PASSWORD };
  for (const [path, body, code, words] of [
    ["/update-user", { name: "Eve" }, "UNAUTHORIZED", "Log in first"],
    ["/sign-in/email", { email, password: "not hers" }, "INVALID_EMAIL_OR_PASSWORD", "or the password is wrong"],
    ["/sign-in/email", { email }, "VALIDATION_ERROR", "Missing, or of the wrong type: password."],
    ["/sign-in/email", { ...ann, callbackURL: "https://example.net" }, "INVALID_CALLBACK_URL", "to the dashboard"],
    ["/sign-up/email", ann, "USER_ALREADY_EXISTS_USE_ANOTHER_EMAIL", "Log in instead"],
    ["/sign-up/email", { ...ann, password: "short" }, "PASSWORD_TOO_SHORT", "at least 8"],
    ["/reset-password", { token: "gone", newPassword: PASSWORD }, "INVALID_TOKEN", "Ask for a new one"],
    ["/sign-in/social", { provider: "github" }, "PROVIDER_NOT_FOUND", "does not offer"],
  ]) {
    const text = expect.stringContaining(words);
    expect((await visitor(world).call("POST", `/auth${path}`, body)).body).toMatchObject({
      code,
      error: text,
      message: text,
    });
  }
});
