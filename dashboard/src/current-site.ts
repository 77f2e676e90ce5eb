import type { Site } from "@shirase/contract/site";
import { DEFAULT_SITE } from "@shirase/contract/site-wording";
import { rootApi } from "./api/client.ts";
import { useGet } from "./api/queries.ts";

/** The service's name, logo and links. They are the defaults until they have loaded, and if they cannot be. */
export function useSite(): Site & { pending: boolean } {
  const { data = DEFAULT_SITE, isPending } = useGet(rootApi, "/site", { lasting: true });
  return { ...data, pending: isPending };
}
