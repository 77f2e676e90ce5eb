import { bodyOf, call } from "../stack/http.ts";
import type { Stack } from "../stack.ts";

export async function openSite({ url, cookie }: Stack): Promise<void> {
  bodyOf(await call("PATCH", `${url}/api/v1/operator/site`, { Cookie: cookie, Origin: url }, { enabled: true }));
}
