/** Long enough for the browser to have begun saving. */
const KEPT_MS = 60_000;

export function download(name: string, parts: BlobPart[]): void {
  const href = URL.createObjectURL(new Blob(parts, { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEPT_MS);
}
