import { Email } from "@shirase/contract/accounts";
import { z } from "zod";
import { SettingsError } from "../platform/settings.ts";

function optional<Schema extends z.ZodType>(schema: Schema): z.ZodType<z.output<Schema> | undefined> {
  return z.preprocess((text) => (typeof text === "string" ? text.trim() || undefined : text), schema.optional());
}

const Sender = z
  .string()
  .transform((text) => {
    const [, name, email = text] = /^"?([^"<>]*?)"? *<(.+)>$/.exec(text) ?? [];
    return { name: name || "Shirase", email };
  })
  .refine(({ email }) => Email.safeParse(email).success, "must be an address, or a name and <address>");

const AccountSettings = z
  .object({
    EMAIL_FROM: optional(Sender),
    GITHUB_CLIENT_ID: optional(z.string()),
    GITHUB_CLIENT_SECRET: optional(z.string()),
    CHECKOUT_URL: optional(z.url({ protocol: /^(https|mailto)$/, error: "must be an https: or mailto: link" })),
    STRIPE_SECRET_KEY: optional(z.string()),
    STRIPE_WEBHOOK_SECRET: optional(z.string()),
    STRIPE_URL: optional(z.url({ protocol: /^https?$/, error: "must be an http or https URL" })),
  })
  .refine((vars) => !vars.GITHUB_CLIENT_ID === !vars.GITHUB_CLIENT_SECRET, {
    path: ["GITHUB_CLIENT_ID"],
    message: "must be set together with GITHUB_CLIENT_SECRET",
  })
  .refine((vars) => !vars.STRIPE_SECRET_KEY === !vars.STRIPE_WEBHOOK_SECRET, {
    path: ["STRIPE_SECRET_KEY"],
    message: "must be set together with STRIPE_WEBHOOK_SECRET",
  })
  .transform((vars) => {
    const { GITHUB_CLIENT_ID: clientId, GITHUB_CLIENT_SECRET: clientSecret } = vars;
    const { STRIPE_SECRET_KEY: secretKey, STRIPE_WEBHOOK_SECRET: webhookSecret, STRIPE_URL: url } = vars;
    return {
      sender: vars.EMAIL_FROM,
      github: clientId && clientSecret ? { clientId, clientSecret } : undefined,
      checkoutUrl: vars.CHECKOUT_URL,
      stripe: secretKey && webhookSecret ? { secretKey, webhookSecret, url } : undefined,
    };
  });

export type AccountSettings = z.output<typeof AccountSettings>;

/** Read apart from the other settings, so that a mistake here never stops a push. */
export function readAccountSettings(env: object): AccountSettings {
  const result = AccountSettings.safeParse(env);
  if (result.success) return result.data;
  const problems = result.error.issues.map((issue) => `${String(issue.path[0])}: ${issue.message}`);
  throw new SettingsError(`Bad setting. ${problems.join("; ")}`);
}

export function checkoutUrlFor({ checkoutUrl }: AccountSettings, teamId: string, email: string): string | null {
  return checkoutUrl?.replaceAll("{teamId}", teamId).replaceAll("{email}", encodeURIComponent(email)) ?? null;
}
