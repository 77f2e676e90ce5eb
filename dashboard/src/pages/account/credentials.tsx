import { ACCOUNT_LIMITS } from "@shirase/contract/accounts";
import type { ReactNode } from "react";
import { ApiError, authApi, fieldFault, withParams } from "../../api/client.ts";
import { TextField } from "../../components/fields.tsx";
import { Form, type Values } from "../../components/form.tsx";
import { restartAt, useAccount } from "../../current-member.ts";

/** Refusals that are about one field, although they name none. */
const FIELD_FAULTS: Record<string, [path: string, message: string]> = {
  USER_ALREADY_EXISTS_USE_ANOTHER_EMAIL: ["email", "there is an account with this address already. Log in instead"],
  INVALID_EMAIL: ["email", "must be an e-mail address"],
  PASSWORD_TOO_SHORT: ["password", "must have at least 8 characters"],
  PASSWORD_TOO_LONG: ["password", "must have at most 128 characters"],
  INVALID_PASSWORD: ["password", "that is not your password"],
};

export async function postAuth<Result>(path: string, body: object): Promise<Result> {
  try {
    return await authApi.post(path, body);
  } catch (error) {
    const fault = error instanceof ApiError && FIELD_FAULTS[error.details.code ?? ""];
    if (!fault) throw error;
    const [field, message] = fault;
    if (field !== "password" || !("newPassword" in body)) throw fieldFault(field, message);
    throw fieldFault(fault === FIELD_FAULTS.INVALID_PASSWORD ? "currentPassword" : "newPassword", message);
  }
}

/** Spaces are part of a password, so it is not trimmed. */
export function passwordOf(values: Values, name = "password"): string {
  return String(values.data.get(name));
}

export function notEmailed(): ApiError {
  return new ApiError(502, "The e-mail could not be sent. Try again later, or tell the operator of this service.");
}

/** For an action that a browser left open must not be enough for. `identityOf` reads it. */
export function ConfirmIdentity(): ReactNode {
  if (useAccount().data?.hasPassword) {
    return <TextField label="Your password" name="password" type="password" autoComplete="current-password" />;
  }
  return <p className="muted">This needs a login of the last {ACCOUNT_LIMITS.recentLoginMinutes} minutes.</p>;
}

export function identityOf(values: Values): { password?: string } {
  return values.data.has("password") ? { password: passwordOf(values) } : {};
}

export function EmailField({ initial, readOnly }: { initial?: string; readOnly?: boolean }): ReactNode {
  return (
    <TextField
      label="E-mail address"
      name="email"
      type="email"
      autoComplete="email"
      defaultValue={initial}
      readOnly={readOnly}
    />
  );
}

export function NewPasswordField({ name, label }: { name: string; label: string }): ReactNode {
  return (
    <TextField label={label} name={name} type="password" autoComplete="new-password" hint="At least 8 characters." />
  );
}

export function GitHubButton({ next, invitation }: { next: string; invitation?: string }): ReactNode {
  const leave = async (): Promise<void> => {
    const additionalData = invitation ? { invitation } : undefined;
    const body = {
      provider: "github",
      callbackURL: next,
      errorCallbackURL: withParams("/login", { next }),
      additionalData,
    };
    location.assign((await authApi.post<{ url: string }>("/sign-in/social", body)).url);
  };
  return <Form submit="Continue with GitHub" variant="plain" onSubmit={leave} />;
}

export function LogOutButton({ next = "/login" }: { next?: string }): ReactNode {
  return (
    <Form submit="Log out" variant="plain" onSubmit={() => authApi.post("/sign-out").then(() => restartAt(next))} />
  );
}
