import { z } from "zod";
import { Timestamp } from "./fields.ts";
import { refusal } from "./parse.ts";

const KeyText = z.string().refine((text) => text.length <= 4096, refusal("INVALID_KEYS", "is too long to be a key"));

export const VapidKeyInput = z.strictObject({
  privateKey: z
    .union([KeyText, z.record(z.string(), z.unknown())], "must be text, or a JWK")
    .meta({ description: "Base64url, PKCS#8 or SEC1 (as PEM, or DER in base64), or a JWK." }),
  publicKey: KeyText.optional().meta({ description: "Checked against the private key. Base64url, or SPKI." }),
  replaces: KeyText.optional().meta({
    description: "The public key of a pair that was imported by mistake. The devices imported under it get this one.",
  }),
  dryRun: z.boolean().optional(),
});
export type VapidKeyInput = z.output<typeof VapidKeyInput>;

export const VapidKey = z.object({
  id: z.string(),
  publicKey: z.string(),
  current: z.boolean().meta({ description: "New subscriptions are made with it, and the snippet moves others to it." }),
  imported: z.boolean(),
  subscribers: z.int().meta({ description: "The active devices that are sent under it." }),
  createdAt: Timestamp,
});
export type VapidKey = z.output<typeof VapidKey>;

export const ImportedVapidKey = z.object({
  publicKey: z.string(),
  adopted: z.int().meta({
    description: "The imported devices that now use it: those that had no imported key, or the replaced one.",
  }),
});
export type ImportedVapidKey = z.output<typeof ImportedVapidKey>;

export const VapidKeyPair = z.object({ publicKey: z.string(), privateKey: z.string() });
export type VapidKeyPair = z.output<typeof VapidKeyPair>;
