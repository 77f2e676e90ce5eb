export const LARGEST_KEY_FILE = 4096;

/** `VAPID_PRIVATE_KEY=…` in a `.env` file, or `Private Key:` above the key, as `web-push generate-vapid-keys` prints it. */
const LABELLED =
  /^(?:export )?(?:\w*(?:vapid|push)\w*?)?(private|public)[ _]?key *(?:=[ \t]*|:\s*)("[^"]+"|'[^']+'|[^\s#]+)/gim;

/** A key file as `PUT /vapid-key` takes it. Of a `.env` file only the pair is sent. */
export function keyFileText(bytes: Uint8Array): string {
  if (bytes.length > LARGEST_KEY_FILE) throw new Error("The file is too large to be a key.");
  // DER has the tag of an integer within its first bytes, and that is a control character.
  if (bytes.subarray(0, 5).includes(2)) return btoa(String.fromCharCode(...bytes));
  const text = new TextDecoder().decode(bytes);
  if ((text.match(/"privateKey"/g) ?? []).length > 1)
    throw new Error("The file holds several keys. If Shirase exported it, import it as you would subscribers.");
  const pair = Object.fromEntries(
    [...text.matchAll(LABELLED)].map(([, half, key]) => [`${half?.toLowerCase()}Key`, key]),
  );
  return pair.privateKey ? JSON.stringify(pair) : text;
}
