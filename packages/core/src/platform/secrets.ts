import { base64urlnopad } from "@scure/base";

type Purpose = "seal" | "api-key" | "receipt" | "login";

/** One master key's derived keys. `version` is derived too, so that nobody has to number the keys. */
type Generation = Record<Purpose, CryptoKey> & { version: string };

export interface Keyring {
  /** The mark that the current master key leaves at the start of a sealed value. */
  version(): Promise<string>;
  /** `owner` is the app's id: a sealed value copied to another app's row does not open. */
  seal(owner: string, text: string): Promise<string>;
  unseal(owner: string, sealed: string): Promise<string>;
  sign(purpose: Exclude<Purpose, "seal">, text: string): Promise<string>;
  /** The signatures under the current master key and, during a rotation, the previous one. */
  signAll(purpose: Exclude<Purpose, "seal">, text: string): Promise<string[]>;
}

const encoder = new TextEncoder();
const encode = (bytes: ArrayBuffer | Uint8Array): string => base64urlnopad.encode(new Uint8Array(bytes));

export function randomToken(bytes: number): string {
  return encode(crypto.getRandomValues(new Uint8Array(bytes)));
}

export async function sha256(text: string): Promise<string> {
  return encode(await crypto.subtle.digest("SHA-256", encoder.encode(text)));
}

export function sameSecret(a: string, b: string): boolean {
  const [left, right] = [encoder.encode(a), encoder.encode(b)];
  return left.length === right.length && crypto.subtle.timingSafeEqual(left, right);
}

async function derive(masterKey: string): Promise<Generation> {
  const master = await crypto.subtle.importKey("raw", encoder.encode(masterKey), "HKDF", false, [
    "deriveKey",
    "deriveBits",
  ]);
  const hkdf = (purpose: string): SubtleCryptoDeriveKeyAlgorithm => ({
    name: "HKDF",
    hash: "SHA-256",
    salt: new Uint8Array(),
    info: encoder.encode(`shirase ${purpose}`),
  });
  const hmacKey = (purpose: Purpose): Promise<CryptoKey> =>
    crypto.subtle.deriveKey(hkdf(purpose), master, { name: "HMAC", hash: "SHA-256", length: 256 }, false, ["sign"]);
  return {
    version: encode(await crypto.subtle.deriveBits(hkdf("version"), master, 48)),
    seal: await crypto.subtle.deriveKey(hkdf("seal"), master, { name: "AES-GCM", length: 256 }, false, [
      "encrypt",
      "decrypt",
    ]),
    "api-key": await hmacKey("api-key"),
    receipt: await hmacKey("receipt"),
    login: await hmacKey("login"),
  };
}

const generations = new Map<string, Generation>();

async function generationOf(masterKey: string): Promise<Generation> {
  const generation = generations.get(masterKey) ?? (await derive(masterKey));
  generations.set(masterKey, generation);
  return generation;
}

/** The first master key is the current one. */
export function openKeyring(masterKeys: string[]): Keyring {
  const current = (): Promise<Generation> => generationOf(masterKeys[0] as string);
  const all = (): Promise<Generation[]> => Promise.all(masterKeys.map(generationOf));
  const hmac = async (key: CryptoKey, text: string): Promise<string> =>
    encode(await crypto.subtle.sign("HMAC", key, encoder.encode(text)));

  return {
    version: async () => (await current()).version,
    sign: async (purpose, text) => hmac((await current())[purpose], text),
    signAll: async (purpose, text) => Promise.all((await all()).map((generation) => hmac(generation[purpose], text))),

    async seal(owner, text) {
      const { version, seal } = await current();
      const iv = crypto.getRandomValues(new Uint8Array(12));
      const algorithm = { name: "AES-GCM", iv, additionalData: encoder.encode(owner) };
      return [version, encode(iv), encode(await crypto.subtle.encrypt(algorithm, seal, encoder.encode(text)))].join(
        ".",
      );
    },

    async unseal(owner, sealed) {
      const [version, iv = "", ciphertext = ""] = sealed.split(".");
      const generation = (await all()).find((candidate) => candidate.version === version);
      if (!generation) throw new Error("A secret was sealed under another MASTER_KEY. Set it as PREVIOUS_MASTER_KEY.");
      const algorithm = { name: "AES-GCM", iv: base64urlnopad.decode(iv), additionalData: encoder.encode(owner) };
      return new TextDecoder().decode(
        await crypto.subtle.decrypt(algorithm, generation.seal, base64urlnopad.decode(ciphertext)),
      );
    },
  };
}

/** Keys come in either base64 alphabet, padded or not, and are stored in one. */
export function toBase64Url(key: string): string {
  return key.trim().replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}
